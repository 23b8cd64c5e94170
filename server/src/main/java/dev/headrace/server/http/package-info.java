/** HTTP on the client port and the operations port: a table of routes, and the connection that serves it. */
@NullMarked
package dev.headrace.server.http;

import org.jspecify.annotations.NullMarked;
