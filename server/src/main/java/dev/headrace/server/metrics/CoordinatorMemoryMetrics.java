package dev.headrace.server.metrics;

import dev.headrace.coordinator.runtime.CoordinatorMemory;

/** How near one of this node's coordinators is to its share of the heap. */
public record CoordinatorMemoryMetrics(String coordinator, CoordinatorMemory memory) implements MetricSource {
    @Override
    public void report(Samples samples) {
        samples.gauge(
                "headrace_coordinator_bytes",
                "Estimated heap of a coordinator's state",
                memory.usedBytes(),
                "coordinator",
                coordinator);
        samples.gauge(
                "headrace_coordinator_limit_bytes",
                "The heap that a coordinator's state may take",
                memory.limitBytes(),
                "coordinator",
                coordinator);
    }
}
