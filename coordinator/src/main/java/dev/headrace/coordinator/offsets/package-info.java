/** Committed offsets, shared by all kinds of group. */
@NullMarked
package dev.headrace.coordinator.offsets;

import org.jspecify.annotations.NullMarked;
