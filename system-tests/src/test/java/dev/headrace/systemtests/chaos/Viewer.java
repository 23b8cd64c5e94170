package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.load.Entry;
import dev.headrace.systemtests.load.History;
import dev.headrace.systemtests.load.View;
import dev.headrace.systemtests.load.ViewHistory;
import dev.headrace.systemtests.load.Worker;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads every view from its start. Its worker owns it until {@link #finish}. */
final class Viewer implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);

    private final String name;
    private final History history;
    private final Map<String, ViewHistory> views = new HashMap<>();
    private final Map<TopicPartition, TopicPartition> sources = new HashMap<>();
    private final Consumer<byte[], byte[]> consumer;
    private final Worker worker;

    Viewer(Map<String, Object> clientSettings, String name, History history) {
        this.name = name;
        this.history = history;
        for (View view : View.OF_EACH_KIND) {
            var shown = new ViewHistory(name, view, history);
            views.put(view.name(), shown);
            shown.sources().forEach(source -> sources.put(new TopicPartition(view.name(), source.partition()), source));
        }
        Map<String, Object> settings = new HashMap<>(clientSettings);
        settings.put("auto.offset.reset", "none");
        settings.put("allow.auto.create.topics", false);
        settings.put("max.poll.records", 10_000);
        settings.put("reconnect.backoff.max.ms", 100);
        settings.put("retry.backoff.max.ms", 100);
        consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.assign(sources.keySet());
        sources.keySet().forEach(partition -> consumer.seek(partition, 0));
        worker = new Worker(name, () -> {
            Processes.sleep(POLL);
            return poll();
        });
    }

    void awaitRecords() {
        worker.awaitSteps(1);
    }

    private boolean poll() {
        var records = consumer.poll(POLL);
        records.forEach(record -> views.get(record.topic()).read(record.partition(), Entry.of(record)));
        return !records.isEmpty();
    }

    /** Once the writers have finished: reads to the end of the sources, and returns all that it was shown. */
    List<ViewHistory> finish() {
        worker.close();
        long lastRecordNanos = System.nanoTime();
        while (!sources.keySet().stream().allMatch(this::isAtEnd)) {
            if (poll()) {
                lastRecordNanos = System.nanoTime();
            } else if (System.nanoTime() - lastRecordNanos > Processes.PATIENCE.toNanos()) {
                throw new AssertionError(name + " does not get to the end of the views");
            }
        }
        consumer.close(CloseOptions.timeout(Duration.ZERO));
        return List.copyOf(views.values());
    }

    private boolean isAtEnd(TopicPartition partition) {
        return consumer.position(partition)
                >= history.of(sources.get(partition)).acknowledgedCount();
    }

    @Override
    public void close() {
        worker.requestStop();
    }
}
