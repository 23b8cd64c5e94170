package dev.headrace.systemtests.quirks;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.fixtures.BrokerUnderTest;
import dev.headrace.systemtests.fixtures.WireTopic;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.WireClient;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** An idle Java or librdkafka producer goes on with its next sequence, and librdkafka can treat a refusal as fatal. */
class ProducerQuirksTest {
    @AutoClose
    private static final Broker broker = BrokerUnderTest.start(Map.of("producer.id.expiration.ms", "500"));

    @AutoClose
    private final WireClient wire = new WireClient(broker);

    private final WireTopic topic = WireTopic.create(wire, 1);
    private final long producerId = topic.newProducerId();

    @Test
    void producerGoesOnAfterItsStateExpired() {
        topic.append(0, batch(0));

        // A gap in the sequence is refused for just as long as the producer is remembered.
        var outcome = eventually("the producer is forgotten")
                .until(
                        () -> topic.produce(0, batch(10)),
                        reply -> reply.errorCode() != Errors.OUT_OF_ORDER_SEQUENCE_NUMBER.code());

        assertThat(Errors.forCode(outcome.errorCode())).isEqualTo(Errors.NONE);
        assertThat(topic.append(0, batch(11))).isEqualTo(2);
        assertThat(WireTopic.valuesIn(topic.batches(0))).containsExactly("0", "10", "11");
    }

    @Test
    void producerGoesOnAfterAllItsRecordsWereDeleted() throws Exception {
        topic.append(0, batch(0));
        try (var admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrap()))) {
            admin.deleteRecords(Map.of(new TopicPartition(topic.name(), 0), RecordsToDelete.beforeOffset(1)))
                    .all()
                    .get();
        }

        assertThat(topic.append(0, batch(1))).isEqualTo(1);
    }

    private MemoryRecords batch(int sequence) {
        return MemoryRecords.withIdempotentRecords(
                Compression.NONE, producerId, (short) 0, sequence, WireTopic.record(null, Integer.toString(sequence)));
    }
}
