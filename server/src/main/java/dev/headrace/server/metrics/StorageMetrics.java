package dev.headrace.server.metrics;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.replication.Replicas;
import dev.headrace.storage.DiskSpace;
import dev.headrace.storage.JournaledStore;
import dev.headrace.storage.LogStore;
import dev.headrace.storage.StoreCounters;
import java.util.List;

/** What is stored, and the work of storing it. Nothing is labelled by topic, since users choose how many there are. */
public record StorageMetrics(LogStore store, Replicas replicas) implements MetricSource {
    @Override
    public void report(Samples samples) {
        ClusterImage image = replicas.image();
        samples.gauge(
                "headrace_topics",
                "Topics in the cluster, internal ones included",
                image.topics().size());
        samples.gauge("headrace_partitions", "Partitions in the cluster", image.partitionCount());

        List<Replicas.Status> logs = replicas.statuses();
        samples.gauge(
                "headrace_damaged_partitions",
                "Partitions stopped by damage on this node",
                logs.stream().filter(log -> log.damage() != null).count());
        samples.gauge(
                "headrace_stored_bytes",
                "Bytes of records on this node",
                logs.stream().mapToLong(Replicas.Status::sizeBytes).sum());

        DiskSpace space = store.space();
        samples.gauge("headrace_disk_size_bytes", "Size of the data directory's disk", space.totalBytes());
        samples.gauge("headrace_disk_free_bytes", "Space left on it", space.usableBytes());
        samples.gauge("headrace_disk_nearly_full", "1 while records are refused for space", space.nearlyFull() ? 1 : 0);
        samples.gauge("headrace_storage_failed", "1 after a failed write or sync", store.failure() == null ? 0 : 1);
        if (store instanceof JournaledStore journaled) {
            report(samples, journaled.counters());
        }
    }

    private static void report(Samples samples, StoreCounters work) {
        samples.counter(
                "headrace_journal_syncs_total",
                "Syncs of the journal",
                work.journalSyncTimes().count());
        samples.histogram(
                "headrace_journal_sync_seconds", "Time spent writing and syncing it", work.journalSyncTimes());
        samples.counter(
                "headrace_journal_written_bytes_total", "Bytes written to it, with padding", work.journalBytes());
        samples.counter("headrace_segment_written_bytes_total", "Bytes appended to segments", work.segmentBytes());
        samples.counter("headrace_checkpoints_total", "Checkpoints finished", work.checkpoints());
        samples.counter("headrace_compactions_total", "Passes of compaction finished", work.compactions());
    }
}
