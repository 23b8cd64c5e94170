/** Binds the group coordinator to this node's partitions of the offsets topic. */
@NullMarked
package dev.headrace.server.groups;

import org.jspecify.annotations.NullMarked;
