/** Puts a node together: its configuration, the order in which its parts start and stop, and its handlers. */
@NullMarked
package dev.headrace.server;

import org.jspecify.annotations.NullMarked;
