/** The HTTP routes that show and change topics. */
@NullMarked
package dev.headrace.server.topics;

import org.jspecify.annotations.NullMarked;
