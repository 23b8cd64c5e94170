/** Runs the balancer's planner for the benchmark, whose own process holds none of the broker's code. */
@NullMarked
package dev.headrace.systemtests.planning;

import org.jspecify.annotations.NullMarked;
