package dev.headrace.server.filter;

import dev.headrace.server.metrics.Samples;
import java.util.concurrent.atomic.LongAdder;

/** The work of all views on a node. A record counts each time that it is judged. Any thread may use it. */
final class FilterCounts {
    private static final String FAILURES = "headrace_view_failures_total";
    private static final String FAILURES_HELP = "Records that did not match because a view's expression failed on them";

    final LongAdder judged = new LongAdder();
    final LongAdder matched = new LongAdder();
    final LongAdder failed = new LongAdder();
    final LongAdder tooCostly = new LongAdder();
    final LongAdder readBytes = new LongAdder();

    void report(Samples samples) {
        samples.counter("headrace_view_records_judged_total", "Records that views' filters ran on", judged.sum());
        samples.counter("headrace_view_records_matched_total", "Records that views' filters matched", matched.sum());
        samples.counter(FAILURES, FAILURES_HELP, failed.sum(), "cause", "error");
        samples.counter(FAILURES, FAILURES_HELP, tooCostly.sum(), "cause", "cost");
        samples.counter("headrace_view_read_bytes_total", "What views read of logs and tag indexes", readBytes.sum());
    }
}
