/** A node's data directory: its lock, its identity and its layout. */
@NullMarked
package dev.headrace.cluster.directory;

import org.jspecify.annotations.NullMarked;
