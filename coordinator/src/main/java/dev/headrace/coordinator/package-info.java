/** Group state machines and the offset store. */
@NullMarked
package dev.headrace.coordinator;

import org.jspecify.annotations.NullMarked;
