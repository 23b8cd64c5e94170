package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.chaos.Books.Posting;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.load.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads every account from its start with {@code read_committed}. Its worker owns it until {@link #finish}. */
final class Inspector implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);

    private final String name;
    private final Books books;
    private final Consumer<byte[], byte[]> consumer;
    private final List<Posting> read = new ArrayList<>();
    private final Worker worker;

    Inspector(Map<String, Object> clientSettings, String name, Books books) {
        this.name = name;
        this.books = books;
        Map<String, Object> settings = new HashMap<>(clientSettings);
        settings.put("isolation.level", "read_committed");
        settings.put("auto.offset.reset", "none");
        // Small, so that replies begin and end inside transactions.
        settings.put("max.partition.fetch.bytes", 4096);
        consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.assign(Accounts.ALL);
        Accounts.ALL.forEach(account -> consumer.seek(account, 0));
        worker = new Worker(name, this::poll);
    }

    void awaitRecords() {
        worker.awaitSteps(1);
    }

    private boolean poll() {
        var records = consumer.poll(POLL);
        records.forEach(record -> {
            Posting posting = Accounts.postingOf(record);
            books.checkRead(name, posting);
            read.add(posting);
        });
        return !records.isEmpty();
    }

    /** Reads on to these ends, and checks all that it was given. */
    void finish(Map<TopicPartition, Long> ends) {
        worker.close();
        long deadlineNanos = System.nanoTime() + Processes.PATIENCE.toNanos();
        while (Accounts.ALL.stream().anyMatch(account -> consumer.position(account) < ends.get(account))) {
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new AssertionError(name + " does not get to " + ends);
            }
            poll();
        }
        consumer.close(CloseOptions.timeout(Duration.ZERO));
        books.checkAll(name, read);
    }

    @Override
    public void close() {
        worker.requestStop();
    }
}
