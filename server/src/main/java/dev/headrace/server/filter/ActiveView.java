package dev.headrace.server.filter;

import dev.headrace.cluster.View;
import dev.headrace.cluster.ViewFilter;
import dev.headrace.protocol.records.RecordCursor;
import dev.headrace.server.filter.RecordFilter.Verdict;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a node keeps for a view that has been read on it. Any thread may use it. */
final class ActiveView {
    private static final Logger LOG = LoggerFactory.getLogger(ActiveView.class);

    private record Audience(int partition, boolean readCommitted) {}

    private final View view;
    private final FilterCounts counts;
    private final Map<Audience, BarrenStretches> barren = new ConcurrentHashMap<>();
    private final AtomicBoolean hasFailed = new AtomicBoolean();
    private @Nullable RecordFilter filter;

    ActiveView(View view, FilterCounts counts) {
        this.view = view;
        this.counts = counts;
    }

    FilterCounts counts() {
        return counts;
    }

    /** Blocks while an expression is compiled. */
    synchronized RecordFilter filter() {
        if (filter == null) {
            filter = view.filter() instanceof ViewFilter.Tags tags
                    ? new TagFilter(tags)
                    : Expression.compile(((ViewFilter.Where) view.filter()).expression());
        }
        return filter;
    }

    BarrenStretches barren(int partition, boolean readCommitted) {
        return barren.computeIfAbsent(new Audience(partition, readCommitted), audience -> new BarrenStretches());
    }

    /** Metrics name no view, so the log tells which one fails, and where to find a record that shows why. */
    void failed(Verdict verdict, int partition, RecordCursor record) {
        (verdict == Verdict.TOO_COSTLY ? counts.tooCostly : counts.failed).increment();
        if (!hasFailed.get() && hasFailed.compareAndSet(false, true)) {
            LOG.info(
                    "The expression of view {} {} at offset {} of partition {}. Such records do not match; further ones"
                            + " are only counted, in headrace_view_failures_total",
                    view.name(),
                    verdict == Verdict.TOO_COSTLY ? "costs too much" : "fails",
                    record.offset(),
                    partition);
        }
    }
}
