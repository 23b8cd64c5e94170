/** What a partition's leader and its followers say to each other, and how it is encoded. */
@NullMarked
package dev.headrace.replication.wire;

import org.jspecify.annotations.NullMarked;
