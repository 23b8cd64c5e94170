/** Runs one state machine for each partition of an internal topic that this node leads. It knows nothing of groups. */
@NullMarked
package dev.headrace.coordinator.runtime;

import org.jspecify.annotations.NullMarked;
