/** The peer port: links between nodes over Netty, for logic that knows only protocol.peer. */
@NullMarked
package dev.headrace.server.peer;

import org.jspecify.annotations.NullMarked;
