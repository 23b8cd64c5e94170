/** Classic groups: the members meet at a barrier, one of them assigns, and the broker relays opaque bytes. */
@NullMarked
package dev.headrace.coordinator.classic;

import org.jspecify.annotations.NullMarked;
