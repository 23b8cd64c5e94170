package dev.headrace.server.api.records;

import static dev.headrace.server.api.records.ViewedLog.SOURCE;
import static dev.headrace.server.api.records.ViewedLog.batchesIn;
import static dev.headrace.server.api.records.ViewedLog.request;
import static org.apache.kafka.common.requests.ListOffsetsRequest.MAX_TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ViewFilter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MutableRecordBatch;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;

/** A view against the source, read with Kafka's own classes and filtered here. */
class ViewPropertiesTest {
    private static final String[][] TAGS = {{"de"}, {"us", "fr"}, {"fr", "de"}, {}, {null}, {"DE"}, {"dee"}, {"us"}};
    private static final int FIRST_UNWANTED_TAGS = 3;
    private static final int[] FETCH_BYTES = {1, 200, 5_000, 1 << 20};

    private record Seen(
            long offset, long timestampMs, String key, String value, List<Header> headers, long producerId, int epoch) {
        static Seen of(Record record, MutableRecordBatch batch) {
            return new Seen(
                    record.offset(),
                    record.timestamp(),
                    Utils.utf8(record.key()),
                    record.hasValue() ? Utils.utf8(record.value()) : null,
                    List.of(record.headers()),
                    batch.producerId(),
                    batch.partitionLeaderEpoch());
        }

        boolean hasWantedTag() {
            return headers.stream()
                    .anyMatch(tag -> tag.value() != null && Set.of("de", "fr").contains(Utils.utf8(tag.value())));
        }

        boolean isLarge() {
            return value != null && value.startsWith("{\"amount\":500,");
        }
    }

    private final Set<Long> aborted = new HashSet<>();
    private final Map<Long, List<Long>> open = new HashMap<>();
    private Random random;
    private ViewedLog log;

    @Property(tries = 30, shrinking = ShrinkingMode.OFF)
    void aViewShowsWhatFilteringItsSourceGives(@ForAll long seed, @ForAll boolean compacted) {
        random = new Random(seed);
        aborted.clear();
        open.clear();
        Map<String, String> settings =
                compacted ? Map.of("cleanup.policy", "compact", "min.cleanable.dirty.ratio", "0") : Map.of();
        try (var created = new ViewedLog(settings)) {
            log = created;
            log.evaluationNanos = random.nextBoolean() ? 0 : 1_000_000;
            write();
            log.createView("tagged", new ViewFilter.Tags("tag", Set.of("de", "fr")));
            log.createView("large", new ViewFilter.Where("value.amount > 100"));
            for (int round = 0; round < 2; round++) {
                write();
                compare("tagged", Seen::hasWantedTag);
                compare("large", Seen::isLarge);
            }
        }
    }

    private void write() {
        for (int steps = 1 + random.nextInt(20); steps > 0; steps--) {
            long producerId = random.nextInt(3);
            CompressionType codec =
                    random.nextBoolean() ? CompressionType.NONE : CompressionType.forId(random.nextInt(5));
            switch (random.nextInt(5)) {
                case 0 -> log.passTime();
                case 1 -> log.append(codec, records());
                case 2, 3 -> {
                    long startOffset = log.leader.endOffset();
                    log.appendInTransaction(producerId, codec, records());
                    LongStream.range(startOffset, log.leader.endOffset())
                            .forEach(open.computeIfAbsent(producerId, id -> new ArrayList<>())::add);
                }
                default ->
                    Set.copyOf(open.keySet()).stream()
                            .sorted()
                            .filter(id -> random.nextInt(4) > 0)
                            .forEach(this::end);
            }
        }
    }

    private void end(long producerId) {
        boolean commit = random.nextBoolean();
        log.endTransaction(producerId, commit);
        List<Long> offsets = open.remove(producerId);
        if (!commit) {
            aborted.addAll(offsets);
        }
    }

    private SimpleRecord[] records() {
        int percent = new int[] {0, 0, 3, 50, 100}[random.nextInt(5)];
        String padding = "x".repeat(random.nextBoolean() ? 0 : 600);
        return IntStream.rangeClosed(0, random.nextInt(40))
                .mapToObj(i -> {
                    boolean wanted = random.nextInt(100) < percent;
                    String[] tags = TAGS[
                            wanted
                                    ? random.nextInt(FIRST_UNWANTED_TAGS)
                                    : random.nextInt(FIRST_UNWANTED_TAGS, TAGS.length)];
                    String json = "{\"amount\":" + (wanted ? 500 : 5) + ",\"pad\":\"" + padding + "\"}";
                    String value = random.nextInt(10) > 0 ? json : random.nextBoolean() ? null : "not JSON";
                    return ViewedLog.record(random.nextInt(10_000), "key-" + random.nextInt(300), value, tags);
                })
                .toArray(SimpleRecord[]::new);
    }

    private void compare(String view, Predicate<Seen> filter) {
        List<Seen> source = read(SOURCE, 0, 0, 1 << 20, log.leader.highWatermark(), true);
        long stableOffset = open.values().stream()
                .mapToLong(offsets -> offsets.get(0))
                .min()
                .orElse(log.leader.highWatermark());
        for (int isolation = 0; isolation <= 1; isolation++) {
            boolean committed = isolation == 1;
            long limit = committed ? stableOffset : log.leader.highWatermark();
            List<Seen> shown = source.stream()
                    .filter(filter)
                    .filter(record -> record.offset() < limit && !(committed && aborted.contains(record.offset())))
                    .toList();
            for (boolean movesPastBatches : new boolean[] {true, false}) {
                long from = random.nextBoolean() ? 0 : random.nextLong(limit + 1);
                int maxBytes = FETCH_BYTES[random.nextInt(FETCH_BYTES.length)];
                assertThat(read(view, from, isolation, maxBytes, limit, movesPastBatches))
                        .isEqualTo(shown.stream()
                                .filter(record -> record.offset() >= from)
                                .toList());
            }
            long time = random.nextInt(10_500);
            assertFinds(
                    view,
                    time,
                    isolation,
                    shown.stream()
                            .filter(record -> record.timestampMs() >= time)
                            .findFirst());
            assertFinds(
                    view, MAX_TIMESTAMP, isolation, shown.stream().max(Comparator.comparingLong(Seen::timestampMs)));
        }
    }

    private void assertFinds(String view, long timestamp, int isolation, Optional<Seen> expected) {
        var found = log.lookUp(view, timestamp, isolation);
        assertThat(found.errorCode()).isZero();
        assertThat(found.offset()).isEqualTo(expected.map(Seen::offset).orElse(-1L));
        assertThat(found.timestamp()).isEqualTo(expected.map(Seen::timestampMs).orElse(-1L));
    }

    /** Reads as the Java client does, or as one that moves on only past a record. */
    private List<Seen> read(
            String topic, long from, int isolation, int maxBytes, long limit, boolean movesPastBatches) {
        List<Seen> seen = new ArrayList<>();
        long position = from;
        for (long reached = from; reached < limit; ) {
            PartitionData result = log.fetch(request(topic, position, maxBytes).setIsolationLevel((byte) isolation));
            List<MutableRecordBatch> batches = batchesIn(result);
            assertThat(batches).isNotEmpty();
            int seenBefore = seen.size();
            if (!topic.equals(SOURCE)) {
                checkShape(result, batches, maxBytes);
            }
            for (MutableRecordBatch batch : batches) {
                for (Record record : batch) {
                    if (!batch.isControlBatch()) {
                        seen.add(Seen.of(record, batch));
                        position = record.offset() + 1;
                    }
                }
            }
            long before = reached;
            reached = batches.get(batches.size() - 1).nextOffset();
            assertThat(reached).isLessThanOrEqualTo(limit);
            assertThat(reached > before || seen.size() > seenBefore)
                    .as("the reader gets on")
                    .isTrue();
            position = movesPastBatches ? reached : position;
        }
        return seen;
    }

    private static void checkShape(PartitionData result, List<MutableRecordBatch> batches, int maxBytes) {
        assertThat(result.abortedTransactions()).isNullOrEmpty();
        assertThat(batches).allMatch(batch -> batch.isControlBatch() == (batch.countOrNull() == 0));
        assertThat(batches.subList(0, batches.size() - 1)).allMatch(batch -> batch.countOrNull() > 0);
        if (batches.size() > 1) {
            assertThat(result.records().sizeInBytes()).isLessThanOrEqualTo(maxBytes);
        }
        for (MutableRecordBatch batch : batches) {
            assertThat(batch.maxTimestamp())
                    .isEqualTo(Utils.toList(batch).stream()
                            .mapToLong(Record::timestamp)
                            .max()
                            .orElse(-1));
        }
    }
}
