/** What every kind of group has in common, and what it may ask of the cluster. */
@NullMarked
package dev.headrace.coordinator.group;

import org.jspecify.annotations.NullMarked;
