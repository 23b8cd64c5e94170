/**
 * Server-assigned groups (KIP-848). The {@code Planner} keeps a target for each member, each heartbeat moves one
 * member's {@code Holding} towards its target, and a partition is granted only once nobody holds it.
 */
@NullMarked
package dev.headrace.coordinator.consumer;

import org.jspecify.annotations.NullMarked;
