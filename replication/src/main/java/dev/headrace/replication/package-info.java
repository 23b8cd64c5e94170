/** A node's replicas, and the leader that decides what a partition stores and when that is acknowledged. */
@NullMarked
package dev.headrace.replication;

import org.jspecify.annotations.NullMarked;
