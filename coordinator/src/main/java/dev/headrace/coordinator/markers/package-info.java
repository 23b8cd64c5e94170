/** Carries the outcome of transactions from their coordinators to the leaders of their partitions. */
@NullMarked
package dev.headrace.coordinator.markers;

import org.jspecify.annotations.NullMarked;
