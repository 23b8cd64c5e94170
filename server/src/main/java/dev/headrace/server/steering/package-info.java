/** The routes that show and steer consumer groups, and the calls between nodes that they need. */
@NullMarked
package dev.headrace.server.steering;

import org.jspecify.annotations.NullMarked;
