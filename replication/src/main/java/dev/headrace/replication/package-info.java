/** The leader of a partition. */
@NullMarked
package dev.headrace.replication;

import org.jspecify.annotations.NullMarked;
