package dev.headrace.server.filter;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.View;
import dev.headrace.cluster.ViewFilter;
import dev.headrace.cluster.ViewTable;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.server.metrics.MetricSource;
import dev.headrace.server.metrics.Samples;
import dev.headrace.storage.TagIndex;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** A node's way into the records of views. It has the sources of tag views indexed. Any thread may call it. */
public final class Filters implements Cluster.Listener, MetricSource {
    private final TagIndex index;
    private final Executor threads;
    private final LongSupplier nanoClock;
    private final FilterCounts counts = new FilterCounts();
    private final MatchMemory memory = new MatchMemory();
    private final Map<Uuid, ActiveView> active = new ConcurrentHashMap<>();
    private volatile @Nullable ViewTable views;

    public Filters(TagIndex index, Executor threads) {
        this(index, threads, System::nanoTime);
    }

    public Filters(TagIndex index, Executor threads, LongSupplier nanoClock) {
        this.index = index;
        this.threads = threads;
        this.nanoClock = nanoClock;
    }

    public Budget budgetOfFetch() {
        return Budget.ofFetch(nanoClock);
    }

    /** For one fetch, which releases it once its reply has left. */
    public MatchMemory.Holding newHolding() {
        return memory.new Holding();
    }

    /** For all the offsets that one request looks for. */
    public Budget budgetOfLookup() {
        return Budget.ofLookup(nanoClock);
    }

    /** Where views are read, so that readers of topics do not queue behind filters. */
    public Executor threads() {
        return threads;
    }

    /** Does not block. The replica is one of the view's source. */
    public ViewPartition open(View view, ReadableReplica replica, boolean readCommitted) {
        ActiveView opened = active.computeIfAbsent(view.id(), id -> new ActiveView(view, counts));
        ViewTable known = views;
        if (known == null || known.find(view.id()) == null) {
            // It may have been deleted a moment ago, and then nobody else would remove it.
            active.remove(view.id());
        }
        return new ViewPartition(opened, replica, readCommitted, index);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // The table is the same object until a view comes or goes.
    public void changed(ClusterImage before, ClusterImage after) {
        ViewTable table = after.views();
        if (table == views) {
            return;
        }
        views = table;
        active.keySet().removeIf(id -> table.find(id) == null);
        Map<Uuid, Set<String>> headers = new HashMap<>();
        for (View view : table.all()) {
            if (view.filter() instanceof ViewFilter.Tags tags) {
                headers.computeIfAbsent(view.sourceId(), source -> new HashSet<>())
                        .add(tags.header());
            }
        }
        index.indexOnly(headers);
    }

    @Override
    public void report(Samples samples) {
        counts.report(samples);
        samples.gauge("headrace_view_held_bytes", "Matches that wait in memory to be sent", memory.totalBytes());
        samples.gauge(
                "headrace_tag_index_backlog_bytes", "Records whose tags wait to be indexed", index.backlogBytes());
    }
}
