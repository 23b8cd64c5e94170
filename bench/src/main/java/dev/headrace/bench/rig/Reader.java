package dev.headrace.bench.rig;

import static java.util.stream.Collectors.toMap;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** A member of a server-assigned group. Its own thread owns the consumer, polls it, and runs tasks between polls. */
final class Reader implements ConsumerRebalanceListener {
    private static final Duration POLL = Duration.ofMillis(200);

    private final Topic topic;
    private final Consumer<byte[], byte[]> consumer;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Set<TopicPartition> held = ConcurrentHashMap.newKeySet();
    private final Map<Integer, Long> firstReadNanos = new ConcurrentHashMap<>();
    private final long startNanos;
    private final CompletableFuture<Void> running;
    private volatile boolean leaving;

    Reader(Topic topic, String group) {
        this.topic = topic;
        consumer = topic.consumer(Map.of(
                "group.id",
                group,
                "group.protocol",
                "consumer",
                "auto.offset.reset",
                "earliest",
                "enable.auto.commit",
                false));
        startNanos = System.nanoTime();
        running = CompletableFuture.runAsync(this::read, Reader::startDaemon);
    }

    static void startDaemon(Runnable task) {
        var thread = new Thread(task, "reader");
        thread.setDaemon(true);
        thread.start();
    }

    private void read() {
        try (consumer) {
            consumer.subscribe(List.of(topic.name()), this);
            while (!leaving) {
                for (var record : consumer.poll(POLL)) {
                    firstReadNanos.putIfAbsent(record.partition(), System.nanoTime());
                    topic.checkDealt(record);
                }
                for (var task = tasks.poll(); task != null; task = tasks.poll()) {
                    task.run();
                }
            }
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        held.addAll(partitions);
    }

    /** A hand-over includes a commit, as an application's does. Offset 0 leaves the next holder something to read. */
    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        consumer.commitSync(offsets(partitions, 0));
        held.removeAll(partitions);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        throw new IllegalStateException("A member was put out of its group and lost " + partitions);
    }

    static Map<TopicPartition, OffsetAndMetadata> offsets(Collection<TopicPartition> partitions, long offset) {
        return partitions.stream().collect(toMap(partition -> partition, partition -> new OffsetAndMetadata(offset)));
    }

    <T> CompletableFuture<T> submit(Function<Consumer<byte[], byte[]>, T> task) {
        return CompletableFuture.supplyAsync(() -> task.apply(consumer), tasks::add);
    }

    Set<TopicPartition> held() {
        requireNoFailure();
        return Set.copyOf(held);
    }

    /** For each partition that it has read, the time from subscribing to its first record; the shortest first. */
    List<Double> secondsToRead() {
        requireNoFailure();
        return firstReadNanos.values().stream()
                .sorted()
                .map(nanos -> (nanos - startNanos) / 1e9)
                .toList();
    }

    private void requireNoFailure() {
        if (running.isDone()) {
            running.join();
        }
    }

    CompletableFuture<Void> leave() {
        leaving = true;
        return running;
    }
}
