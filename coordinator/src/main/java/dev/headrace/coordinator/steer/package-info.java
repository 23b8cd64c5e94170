/**
 * Control over a running group of any kind: moving its offsets, and telling partitions' leaders who holds what, so that
 * they can keep records from a paused group although a Fetch names none.
 */
@NullMarked
package dev.headrace.coordinator.steer;

import org.jspecify.annotations.NullMarked;
