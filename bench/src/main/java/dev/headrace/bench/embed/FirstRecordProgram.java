package dev.headrace.bench.embed;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Prints the seconds from starting a broker until a new group has read a record, for each of some starts in a row. */
final class FirstRecordProgram {
    static final String RESULT = "seconds ";

    private static final String TOPIC = "orders";

    private FirstRecordProgram() {}

    public static void main(String[] arguments) throws Exception {
        for (int start = 0; start < Integer.parseInt(arguments[1]); start++) {
            long startNanos = System.nanoTime();
            InProcess running = arguments[0].equals("KAFKA") ? KafkaInProcess.start() : HeadraceInProcess.start();
            try (AutoCloseable broker = running.broker()) {
                System.out.println(RESULT + (passOneRecord(running.bootstrap()) - startNanos) / 1e9);
            }
        }
    }

    /** Returns the time of its arrival. */
    private static long passOneRecord(String bootstrap) throws Exception {
        Map<String, Object> client = Map.of("bootstrap.servers", bootstrap);
        Map<String, Object> member =
                Map.of("bootstrap.servers", bootstrap, "group.id", "test", "auto.offset.reset", "earliest");
        try (var admin = Admin.create(client);
                var producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer());
                var consumer = new KafkaConsumer<>(member, new StringDeserializer(), new StringDeserializer())) {
            admin.createTopics(List.of(new NewTopic(TOPIC, 1, (short) 1))).all().get();
            producer.send(new ProducerRecord<>(TOPIC, bootstrap)).get();
            consumer.subscribe(List.of(TOPIC));
            ConsumerRecords<String, String> records = consumer.poll(Duration.ofMinutes(1));
            long arrivedNanos = System.nanoTime();
            if (records.count() != 1 || !records.iterator().next().value().equals(bootstrap)) {
                throw new IllegalStateException("The record did not come back");
            }
            return arrivedNanos;
        }
    }
}
