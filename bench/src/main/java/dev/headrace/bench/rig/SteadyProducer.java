package dev.headrace.bench.rig;

import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Sends on a fixed schedule, on a thread of its own, and times each record from when it was due until its ack. */
final class SteadyProducer implements AutoCloseable {
    private static final int RECORDS_PER_SECOND = 1_000;

    private record Ack(long dueNanos, long waitNanos) {}

    private final Topic topic;
    private final Producer<byte[], byte[]> producer;
    private final Queue<Ack> acks = new ConcurrentLinkedQueue<>();
    private final AtomicReference<Exception> failure = new AtomicReference<>();
    private final CompletableFuture<Void> sending;
    private volatile boolean stopping;

    /** Nothing else may write to the topic until {@link #finish}. */
    SteadyProducer(Topic topic) {
        this.topic = topic;
        producer = topic.producer();
        sending = CompletableFuture.runAsync(this::send, task -> new Thread(task, "steady-producer").start());
    }

    /** Stops sending, and fails unless every record is acknowledged. */
    void finish() {
        stopping = true;
        sending.join();
        producer.flush();
        if (failure.get() != null) {
            throw new IllegalStateException("A record was refused", failure.get());
        }
    }

    /** After {@link #finish}: of the records that fell due between two readings of {@link System#nanoTime}. */
    Latency between(long startNanos, long endNanos) {
        return Latency.of(acks.stream()
                .filter(ack -> ack.dueNanos() - startNanos >= 0 && ack.dueNanos() - endNanos < 0)
                .mapToLong(Ack::waitNanos)
                .toArray());
    }

    private void send() {
        var schedule = Schedule.fromNow(RECORDS_PER_SECOND);
        for (int number = 0; !stopping; number++) {
            schedule.awaitDue(number);
            long dueNanos = schedule.dueNanos(number);
            var unused = producer.send(new ProducerRecord<>(topic.name(), topic.nextValue()), (metadata, error) -> {
                if (error != null) {
                    failure.compareAndSet(null, error);
                }
                acks.add(new Ack(dueNanos, System.nanoTime() - dueNanos));
            });
        }
    }

    @Override
    public void close() {
        stopping = true;
        producer.close(Duration.ZERO);
    }
}
