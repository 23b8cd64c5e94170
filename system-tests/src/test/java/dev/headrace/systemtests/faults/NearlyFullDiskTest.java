package dev.headrace.systemtests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.WireClient;
import java.nio.file.Files;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A reserve as large as the disk makes it nearly full without filling it. */
@Tag("heavy")
class NearlyFullDiskTest {
    @Test
    void recordsAreRefusedWhileReadsCommitsAndMetadataGoOn() throws Exception {
        try (var broker = HeadraceBroker.start()) {
            try (var client = new WireClient(broker)) {
                Requests.createTopic(client, "orders", 1, Map.of());
                Requests.append(client, "orders", "before");
            }
            long diskBytes = Files.getFileStore(broker.dataDirectory()).getTotalSpace();
            broker.set("disk.reserve.bytes", Long.toString(diskBytes));
            broker.restart();

            try (var client = new WireClient(broker);
                    var admin = Admin.create(Map.<String, Object>of("bootstrap.servers", broker.bootstrap()))) {
                var refusal = Requests.produce(client, "orders", Requests.batchOf("refused"));
                assertThat(Errors.forCode(refusal.errorCode())).isEqualTo(Errors.KAFKA_STORAGE_ERROR);
                assertThat(refusal.errorMessage()).contains("nearly full");

                assertThat(Requests.fetch(client, "orders", 0)).containsExactly("before");
                Requests.createTopic(client, "later", 1, Map.of());
                var offsets = Map.of(new TopicPartition("orders", 0), new OffsetAndMetadata(1));
                admin.alterConsumerGroupOffsets("readers", offsets).all().get();
                var stored = admin.listConsumerGroupOffsets("readers").partitionsToOffsetAndMetadata();
                assertThat(stored.get()).isEqualTo(offsets);
            }

            broker.set("disk.reserve.bytes", "0");
            broker.restart();
            try (var client = new WireClient(broker)) {
                Requests.append(client, "orders", "after");
                assertThat(Requests.fetch(client, "orders", 0)).containsExactly("before", "after");
            }
        }
    }
}
