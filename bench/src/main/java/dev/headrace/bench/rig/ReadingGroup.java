package dev.headrace.bench.rig;

import dev.headrace.bench.report.Table;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;

/** A server-assigned group on a topic of its own, which has two partitions for each member and for one more. */
public final class ReadingGroup implements AutoCloseable {
    private static final int SHARE = 2;
    private static final int RECORDS = 1000;
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(50);

    private final Subject subject;
    private final Topic topic;
    private final String name;
    private final int partitionCount;
    private final List<Reader> readers;
    private long lastOffset;

    /** How long after subscribing a new member had its first record, and one from each partition of its share. */
    public record Join(double firstSeconds, double wholeShareSeconds) {
        @Override
        public String toString() {
            return Table.number(firstSeconds) + " s, whole share " + Table.number(wholeShareSeconds) + " s";
        }
    }

    /** Commits that were acknowledged, and what they cost the broker. */
    public record Commits(double perSecond, double cpuMicrosEach) {
        @Override
        public String toString() {
            return Table.number(perSecond) + " commits/s, " + Table.number(cpuMicrosEach) + " CPU us each";
        }
    }

    /** Starts the members and does not wait for them. */
    public ReadingGroup(Subject subject, int memberCount) {
        this.subject = subject;
        partitionCount = SHARE * (memberCount + 1);
        topic = subject.createTopic(partitionCount, Map.of());
        topic.fillEvenly(RECORDS);
        name = "readers-of-" + topic.name();
        readers = Stream.generate(() -> new Reader(topic, name))
                .limit(memberCount)
                .toList();
    }

    /** Waits until the members hold every partition once, each has its share, and the broker calls the group stable. */
    public void awaitStable() {
        Waits.until(subject.contender() + " to settle " + name, CHECK_INTERVAL, () -> {
            var shares = readers.stream().map(Reader::held).toList();
            var held = shares.stream().flatMap(share -> share.stream()).toList();
            return shares.stream().allMatch(share -> share.size() >= SHARE)
                    && held.size() == partitionCount
                    && held.stream().distinct().count() == partitionCount
                    && Waits.result(subject.admin()
                                    .describeConsumerGroups(List.of(name))
                                    .all())
                            .values()
                            .stream()
                            .allMatch(group -> group.groupState() == GroupState.STABLE
                                    && group.members().size() == readers.size());
        });
    }

    /** Has one more member join, read its share, and leave. */
    public Join join() {
        var joiner = new Reader(topic, name);
        try {
            Waits.until(
                    subject.contender() + " to serve a new member",
                    CHECK_INTERVAL,
                    () -> joiner.secondsToRead().size() >= SHARE);
            var taken = joiner.held();
            if (readers.stream().anyMatch(reader -> reader.held().stream().anyMatch(taken::contains))) {
                throw new IllegalStateException(subject.contender() + " gave one of " + taken + " to two members");
            }
            var seconds = joiner.secondsToRead();
            return new Join(seconds.get(0), seconds.get(SHARE - 1));
        } finally {
            joiner.leave().join();
        }
    }

    /** Has so many members commit their partitions over and over, each waiting for its reply, and reads the result. */
    public Commits commit(int memberCount, Duration time) {
        var gate = new Phaser(memberCount + 1);
        var running = readers.stream()
                .limit(memberCount)
                .map(reader -> reader.submit(consumer -> commitUntil(consumer, gate, time)))
                .toList();
        Waits.until("the members to be ready", Duration.ofMillis(1), () -> gate.getUnarrivedParties() == 1);
        double cpuBefore = subject.cpuSeconds();
        long startNanos = System.nanoTime();
        gate.arrive();
        var runs = running.stream()
                .map(run ->
                        run.orTimeout(Waits.LIMIT.toSeconds(), TimeUnit.SECONDS).join())
                .toList();
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        double cpuSeconds = subject.cpuSeconds() - cpuBefore;
        long count = runs.stream().mapToLong(Run::count).sum();
        lastOffset += count;
        requireStored(runs);
        return new Commits(count / seconds, cpuSeconds * 1e6 / count);
    }

    private record Run(long count, Map<TopicPartition, OffsetAndMetadata> last) {}

    private Run commitUntil(Consumer<byte[], byte[]> consumer, Phaser gate, Duration time) {
        var partitions = consumer.assignment();
        gate.arriveAndAwaitAdvance();
        long startNanos = System.nanoTime();
        long count = 0;
        while (System.nanoTime() - startNanos < time.toNanos()) {
            consumer.commitSync(Reader.offsets(partitions, lastOffset + ++count));
        }
        return new Run(count, Reader.offsets(partitions, lastOffset + count));
    }

    private void requireStored(List<Run> runs) {
        var acknowledged = new HashMap<TopicPartition, OffsetAndMetadata>();
        runs.forEach(run -> acknowledged.putAll(run.last()));
        var stored = Waits.result(subject.admin().listConsumerGroupOffsets(name).partitionsToOffsetAndMetadata());
        if (!stored.entrySet().containsAll(acknowledged.entrySet())) {
            throw new IllegalStateException(
                    subject.contender() + " acknowledged " + acknowledged + " and holds " + stored);
        }
    }

    @Override
    public void close() {
        readers.stream().map(Reader::leave).toList().forEach(CompletableFuture::join);
        topic.close();
    }
}
