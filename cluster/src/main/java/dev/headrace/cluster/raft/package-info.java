/** Binds the metadata to Apache Ratis. No other package knows of Ratis, and only this one has threads and sockets. */
@NullMarked
package dev.headrace.cluster.raft;

import org.jspecify.annotations.NullMarked;
