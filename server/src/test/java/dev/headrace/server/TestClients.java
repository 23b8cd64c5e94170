package dev.headrace.server;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Makes Kafka clients of a test's node or cluster. The test closes them. */
public interface TestClients {
    String bootstrap();

    default Admin admin() {
        return Admin.create(clientSettings(Map.of()));
    }

    default KafkaProducer<String, String> producer(Map<String, ?> overrides) {
        return new KafkaProducer<>(clientSettings(overrides), new StringSerializer(), new StringSerializer());
    }

    default KafkaConsumer<String, String> consumer(Map<String, ?> overrides) {
        Map<String, Object> all = clientSettings(overrides);
        all.putIfAbsent("auto.offset.reset", "earliest");
        return new KafkaConsumer<>(all, new StringDeserializer(), new StringDeserializer());
    }

    private Map<String, Object> clientSettings(Map<String, ?> overrides) {
        Map<String, Object> all = new HashMap<>(Map.of("bootstrap.servers", bootstrap()));
        all.putAll(overrides);
        return all;
    }
}
