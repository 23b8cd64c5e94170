/** Enforces flow rules on this node's readers, reports what they hold back, and serves their routes. */
@NullMarked
package dev.headrace.server.flow;

import org.jspecify.annotations.NullMarked;
