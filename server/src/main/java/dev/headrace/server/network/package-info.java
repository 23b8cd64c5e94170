/** Ports and connections: reads frames within a memory budget, runs their handlers, and writes the replies in order. */
@NullMarked
package dev.headrace.server.network;

import org.jspecify.annotations.NullMarked;
