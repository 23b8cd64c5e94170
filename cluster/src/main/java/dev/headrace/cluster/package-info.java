/** Metadata state machine and the controller's decisions. */
@NullMarked
package dev.headrace.cluster;

import org.jspecify.annotations.NullMarked;
