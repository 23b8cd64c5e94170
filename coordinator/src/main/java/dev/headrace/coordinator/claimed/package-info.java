/**
 * Claimed groups, whose members choose their own partitions. {@link dev.headrace.coordinator.claimed.ClaimedGroups} is
 * the way in. The coordinator's thread owns everything else.
 */
@NullMarked
package dev.headrace.coordinator.claimed;

import org.jspecify.annotations.NullMarked;
