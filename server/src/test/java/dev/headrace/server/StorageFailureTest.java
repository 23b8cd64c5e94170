package dev.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headrace.server.network.LoopScheduler;
import dev.headrace.storage.JournaledStore;
import dev.headrace.storage.SimulatedDisk;
import dev.headrace.storage.StoreOptions;
import dev.headrace.storage.StoreThreads;
import io.netty.util.concurrent.DefaultEventExecutor;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageFailureTest {
    static Node.StoreOpener storesOn(SimulatedDisk disk, DefaultEventExecutor thread) {
        return records -> JournaledStore.open(
                disk,
                Path.of("/records"),
                StoreOptions.DEFAULTS,
                StoreThreads.sharing(new LoopScheduler(thread)),
                new Random(1));
    }

    @Test
    void aFailedWriteFailsTheProduceTheLeadershipsAndTheHealthProbe(@TempDir Path directory) throws Exception {
        var disk = new SimulatedDisk(1);
        var thread = new DefaultEventExecutor();
        try (var node = TestNode.start(directory, Map.of(), storesOn(disk, thread));
                var admin = node.admin();
                var producer = node.producer(Map.of("retries", 0, "enable.idempotence", false))) {
            node.createTopic("orders", 1, Map.of());
            producer.send(new ProducerRecord<>("orders", "kept")).get();

            disk.failNextWrite(path -> path.toString().contains("segments"));
            assertThatThrownBy(producer.send(new ProducerRecord<>("orders", "lost"))::get)
                    .hasCauseInstanceOf(KafkaStorageException.class);

            await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
                var topic = admin.describeTopics(List.of("orders"))
                        .allTopicNames()
                        .get()
                        .get("orders");
                assertThat(topic.partitions().get(0).leader()).isNull();
            });
            var probe = (HttpURLConnection) URI.create("http://" + node.bootstrap() + "/healthz")
                    .toURL()
                    .openConnection();
            assertThat(probe.getResponseCode()).isEqualTo(503);
            assertThat(node.stop()).contains("could not write");
        } finally {
            thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).sync();
        }
    }
}
