package dev.headrace.bench.rig;

import dev.headrace.bench.report.Table;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** How long records of a steady load took, from when each was due until a consumer had it. */
public record Latency(double medianMs, double p99Ms) {
    private static final int RECORDS_PER_SECOND = 1_000;
    /** These open the connections and fetch the producer's id. */
    private static final int UNTIMED_RECORDS = 500;

    /** The topic must be empty. */
    public static Latency measure(Topic topic, Duration time) {
        int count = UNTIMED_RECORDS + (int) (time.toMillis() * RECORDS_PER_SECOND / 1_000);
        try (var producer = topic.producer();
                var consumer = topic.consumerAtStart()) {
            var schedule = Schedule.fromNow(RECORDS_PER_SECOND);
            var sending = CompletableFuture.runAsync(() -> send(producer, topic, schedule, count));
            long[] nanos = receive(consumer, schedule, count);
            sending.join();
            return of(Arrays.copyOfRange(nanos, UNTIMED_RECORDS, count));
        }
    }

    static Latency of(long[] nanos) {
        long[] sorted = Arrays.stream(nanos).sorted().toArray();
        return new Latency(percentile(sorted, 50) / 1e6, percentile(sorted, 99) / 1e6);
    }

    private static long percentile(long[] sorted, int percent) {
        return sorted[(sorted.length * percent + 99) / 100 - 1];
    }

    // A record that is refused never arrives, which fails the receiver.
    private static void send(Producer<byte[], byte[]> producer, Topic topic, Schedule schedule, int count) {
        for (int number = 0; number < count; number++) {
            schedule.awaitDue(number);
            var unused = producer.send(new ProducerRecord<>(topic.name(), topic.nextValue()));
        }
        producer.flush();
    }

    private static long[] receive(Consumer<byte[], byte[]> consumer, Schedule schedule, int count) {
        long[] nanos = new long[count];
        int received = 0;
        while (received < count) {
            ConsumerRecords<byte[], byte[]> records = consumer.poll(Waits.LIMIT);
            if (records.isEmpty()) {
                throw new IllegalStateException((count - received) + " records never arrived");
            }
            for (ConsumerRecord<byte[], byte[]> record : records) {
                int number = (int) ByteBuffer.wrap(record.value()).getLong();
                nanos[number] = schedule.nanosSinceDue(number);
                received++;
            }
        }
        return nanos;
    }

    @Override
    public String toString() {
        return "median " + Table.number(medianMs) + " ms, p99 " + Table.number(p99Ms) + " ms";
    }
}
