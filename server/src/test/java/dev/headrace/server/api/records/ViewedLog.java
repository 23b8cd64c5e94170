package dev.headrace.server.api.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.View;
import dev.headrace.cluster.ViewFilter;
import dev.headrace.cluster.command.CreateViews;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.protocol.Batches;
import dev.headrace.protocol.Durations;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.records.Marker;
import dev.headrace.replication.Acks;
import dev.headrace.replication.LoneNode;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.server.api.Call;
import dev.headrace.server.filter.Filters;
import dev.headrace.server.metrics.Samples;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MutableRecordBatch;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;

/** A topic of one partition on a simulated disk, and the handlers through which it and its views are read. */
final class ViewedLog implements AutoCloseable {
    static final String SOURCE = "orders";

    final LoneNode node = new LoneNode();
    final FakeScheduler loop = new FakeScheduler();
    final FakeScheduler disk = new FakeScheduler();
    final FakeScheduler filterThreads = new FakeScheduler();
    final PartitionLeader leader;

    /** How long an expression seems to take on one record. */
    long evaluationNanos;

    private long nowNanos;
    private final Filters filters = new Filters(node.store.tagIndex(), filterThreads, this::readClock);
    private final FetchHandler fetches =
            new FetchHandler(new Racks(node.replicas, 1, () -> true), new FakeGate(), disk, filters, 1, 50 << 20);
    private final Map<Long, Integer> sequences = new HashMap<>();

    ViewedLog(Map<String, String> settings) {
        var all = new HashMap<>(Map.of("segment.ms", "1000", "retention.ms", "-1"));
        all.putAll(settings);
        leader = node.create(SOURCE, all);
        node.cluster.subscribe(filters);
    }

    private long readClock() {
        nowNanos += evaluationNanos;
        return nowNanos;
    }

    View createView(String name, ViewFilter filter) {
        var view = new View(node.cluster.freshId(), name, leader.id().topicId(), filter, null);
        var deed = new Deed("view.create", name, "");
        node.cluster
                .operator()
                .submit(List.of(deed), new CreateViews(List.of(view), 100))
                .join()
                .forEach(Outcome::require);
        return view;
    }

    static SimpleRecord record(long timestampMs, String key, String value, String... tags) {
        Header[] headers = Stream.of(tags)
                .map(tag -> new RecordHeader("tag", tag == null ? null : tag.getBytes(UTF_8)))
                .toArray(Header[]::new);
        return new SimpleRecord(
                timestampMs, key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8), headers);
    }

    void append(CompressionType codec, SimpleRecord... records) {
        leader.append(
                Batches.buffer(MemoryRecords.withRecords(Compression.of(codec).build(), records)));
        node.sync();
    }

    void appendInTransaction(long producerId, CompressionType codec, SimpleRecord... records) {
        int sequence = sequences.merge(producerId, records.length, Integer::sum) - records.length;
        MemoryRecords batch = MemoryRecords.withTransactionalRecords(
                Compression.of(codec).build(), producerId, (short) 0, sequence, records);
        leader.append(Batches.buffer(batch), Acks.ALL_IN_SYNC, false, leader.guard());
        node.sync();
    }

    void endTransaction(long producerId, boolean commit) {
        var written = leader.appendMarker(new Marker(producerId, (short) 0, commit, 0, false), 1);
        node.sync();
        written.join();
    }

    /** Lets the next append begin a segment, and the cleaner index and compact the earlier ones. */
    void passTime() {
        node.writer.advanceMs(2_000);
        node.sync();
    }

    static FetchRequestData request(String topic, long offset, int maxBytes) {
        return new FetchRequestData()
                .setMinBytes(1)
                .setTopics(new ArrayList<>(List.of(topic(topic, offset, maxBytes))));
    }

    static FetchRequestData.FetchTopic topic(String name, long offset, int maxBytes) {
        var partition =
                new FetchRequestData.FetchPartition().setFetchOffset(offset).setPartitionMaxBytes(maxBytes);
        return new FetchRequestData.FetchTopic().setTopic(name).setPartitions(List.of(partition));
    }

    CompletableFuture<FetchResponseData> start(FetchRequestData request) {
        return fetches.handle(request, Calls.of(12, loop));
    }

    /** For a reader that takes its reply off the socket only when the given threads run. */
    CompletableFuture<FetchResponseData> start(FetchRequestData request, FakeScheduler socket) {
        return fetches.handle(
                request, new Call((short) 12, "test", Calls.of(12, loop).caller(), loop, 0, socket));
    }

    void runThreads() {
        while (loop.runOne() || disk.runOne() || filterThreads.runOne()) {
            // Each may hand work to another.
        }
    }

    PartitionData fetch(FetchRequestData request) {
        return resultOf(start(request), 0);
    }

    PartitionData resultOf(CompletableFuture<FetchResponseData> reply, int topicIndex) {
        runThreads();
        assertThat(reply).isCompleted();
        return reply.join().responses().get(topicIndex).partitions().get(0);
    }

    static List<MutableRecordBatch> batchesIn(PartitionData result) {
        assertThat(result.errorCode()).isZero();
        List<MutableRecordBatch> batches = Utils.toList(((MemoryRecords) result.records()).batches());
        batches.forEach(MutableRecordBatch::ensureValid);
        return batches;
    }

    static List<Long> offsetsIn(PartitionData result) {
        return batchesIn(result).stream()
                .flatMap(batch -> Utils.toList(batch).stream())
                .map(Record::offset)
                .toList();
    }

    ListOffsetsPartitionResponse lookUp(String topic, long timestamp, int isolationLevel) {
        var lookup = new ListOffsetsRequestData.ListOffsetsPartition().setTimestamp(timestamp);
        var request = new ListOffsetsRequestData()
                .setReplicaId(-1)
                .setIsolationLevel((byte) isolationLevel)
                .setTopics(List.of(new ListOffsetsRequestData.ListOffsetsTopic()
                        .setName(topic)
                        .setPartitions(List.of(lookup))));
        var reply = new ListOffsetsHandler(node.replicas, disk, filters).handle(request, Calls.of(9, loop));
        runThreads();
        return reply.join().topics().get(0).partitions().get(0);
    }

    /** The counter {@code headrace_view_NAME_total}, over all its labels. */
    long count(String name) {
        long[] sum = {0};
        filters.report(new Samples() {
            @Override
            public void counter(String series, String help, long value, String... labels) {
                sum[0] += series.equals("headrace_view_" + name + "_total") ? value : 0;
            }

            @Override
            public void seconds(String series, String help, long nanos, String... labels) {}

            @Override
            public void histogram(String series, String help, Durations.Reading durations, String... labels) {}

            @Override
            public void gauge(String series, String help, long value, String... labels) {}

            @Override
            public void unknownGauge(String series, String help, String... labels) {}
        });
        return sum[0];
    }

    @Override
    public void close() {
        node.close();
    }
}
