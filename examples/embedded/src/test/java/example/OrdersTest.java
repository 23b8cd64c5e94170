package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.embedded.EmbeddedHeadrace;
import dev.headrace.embedded.HeadraceExtension;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(HeadraceExtension.class)
class OrdersTest {
    @Test
    void anOrderComesBack(EmbeddedHeadrace broker) throws Exception {
        Map<String, Object> writing =
                Map.of("bootstrap.servers", broker.bootstrapServers(), "compression.type", "zstd");
        try (var producer = new KafkaProducer<>(writing, new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>("orders", "one lamp")).get();
        }

        Map<String, Object> reading = Map.of(
                "bootstrap.servers", broker.bootstrapServers(), "group.id", "shop", "auto.offset.reset", "earliest");
        try (var consumer = new KafkaConsumer<>(reading, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of("orders"));

            assertEquals(
                    "one lamp",
                    consumer.poll(Duration.ofMinutes(1)).iterator().next().value());
        }
    }

    @Test
    void theHttpApiIsThereToo(EmbeddedHeadrace broker) throws Exception {
        var answer = new ObjectMapper()
                .readTree(broker.httpUri().resolve("api/v1/nodes").toURL());

        assertEquals(1, answer.get("nodes").size());
    }

    @Test
    void nothingOfTheServerIsOnTheClassPath() {
        assertThrows(ClassNotFoundException.class, () -> Class.forName("dev.headrace.server.Node"));
        assertThrows(ClassNotFoundException.class, () -> Class.forName("io.netty.channel.IoHandler"));
    }
}
