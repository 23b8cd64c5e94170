package dev.headrace.bench.rig;

import dev.headrace.bench.report.Table;

/** One timed transfer and what it cost the broker. */
public record Throughput(double mbPerSecond, double cpuSecondsPerGb) {
    @Override
    public String toString() {
        return Table.number(mbPerSecond) + " MB/s, " + Table.number(cpuSecondsPerGb) + " CPU s/GB";
    }
}
