/** Joins the transaction coordinator to this node's partitions and to the other nodes. */
@NullMarked
package dev.headrace.server.transactions;

import org.jspecify.annotations.NullMarked;
