/**
 * Decides which member of a server-assigned group reads which partition. Nothing here keeps state or knows of groups.
 *
 * <p>Both assignors find an exact optimum, as a flow from partitions to members. Members that subscribe alike and
 * partitions that are interchangeable share nodes of the network, which keeps it small.
 */
@NullMarked
package dev.headrace.coordinator.assign;

import org.jspecify.annotations.NullMarked;
