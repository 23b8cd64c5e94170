/** The inside of an embedded node. It shares a class loader with the server, and is called with the JDK's types alone. */
@NullMarked
package dev.headrace.embedded.host;

import org.jspecify.annotations.NullMarked;
