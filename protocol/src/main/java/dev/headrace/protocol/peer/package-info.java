/** Connections between nodes, as logic that owns no socket receives them. */
@NullMarked
package dev.headrace.protocol.peer;

import org.jspecify.annotations.NullMarked;
