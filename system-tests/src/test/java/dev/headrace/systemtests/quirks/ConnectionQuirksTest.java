package dev.headrace.systemtests.quirks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.fixtures.BrokerUnderTest;
import dev.headrace.systemtests.fixtures.WireTopic;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.WireClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ConnectionQuirksTest {
    @AutoClose
    private static final Broker broker = BrokerUnderTest.start();

    @AutoClose
    private final WireClient wire = new WireClient(broker);

    /** librdkafka turns gzip, snappy and lz4 off unless the Produce range includes version 0 (KAFKA-18659). */
    @Test
    void produceIsAdvertisedFromVersionZeroAndServedFromThree() {
        var topic = WireTopic.create(wire, 1);

        var versions = wire.call(new ApiVersionsRequestData(), 0, ApiVersionsResponseData.class);
        var outcome = WireTopic.outcomeOf(wire.call(topic.produceRequest(0, WireTopic.batchOf("a")), 3));

        assertThat(versions.apiKeys().find(ApiKeys.PRODUCE.id).minVersion()).isZero();
        assertThat(Errors.forCode(outcome.errorCode())).isEqualTo(Errors.NONE);
    }

    /** A Java client or librdkafka that is newer than the broker opens with its own newest version (KIP-511). */
    @Test
    void apiVersionsFromTheFutureGetsTheSupportedRangeInVersionZero() {
        var request = new ApiVersionsRequestData().setClientSoftwareName("test").setClientSoftwareVersion("1");
        byte[] frame = WireClient.frame(request, 3, 77, "future");
        int versionPosition = Integer.BYTES + Short.BYTES;
        ByteBuffer.wrap(frame).putShort(versionPosition, (short) 99);

        wire.sendRaw(frame);
        var refusal = (ApiVersionsResponseData) wire.receive(new WireClient.Sent(ApiKeys.API_VERSIONS, (short) 0, 77));

        assertThat(Errors.forCode(refusal.errorCode())).isEqualTo(Errors.UNSUPPORTED_VERSION);
        short newest = refusal.apiKeys().find(ApiKeys.API_VERSIONS.id).maxVersion();
        var retried = wire.call(request, newest, ApiVersionsResponseData.class);
        assertThat(Errors.forCode(retried.errorCode())).isEqualTo(Errors.NONE);
    }

    /** With acks=0 no client waits for a reply, so it would take one for the answer to its next request. */
    @Test
    void produceWithoutAcksGetsNoReply() {
        var topic = WireTopic.create(wire, 1);

        wire.send(topic.produceRequest(0, WireTopic.batchOf("a")).setAcks((short) 0), WireTopic.PRODUCE_VERSION);

        assertThat(topic.append(0, WireTopic.batchOf("b"))).isEqualTo(1);
        assertThat(WireTopic.valuesIn(topic.batches(0))).containsExactly("a", "b");
    }

    /** A closed connection is all that makes a Java or librdkafka producer with acks=0 refresh its metadata. */
    @Test
    void failedProduceWithoutAcksClosesTheConnection() {
        var topic = WireTopic.create(wire, 1);

        wire.send(topic.produceRequest(9, WireTopic.batchOf("a")).setAcks((short) 0), WireTopic.PRODUCE_VERSION);

        assertThat(wire.awaitClosed()).isTrue();
    }

    /** The Java client, sarama and kafka-python match each reply to their oldest open request. */
    @Test
    void pipelinedRequestsAreAnsweredInOrder() {
        var topic = WireTopic.create(wire, 2);
        var longPoll =
                topic.fetchRequest(WireTopic.at(1, 0, 1000)).setMinBytes(1).setMaxWaitMs(300);
        List<WireClient.Sent> sent = new ArrayList<>(List.of(wire.send(longPoll, WireTopic.FETCH_VERSION)));
        for (int i = 0; i < 10; i++) {
            // A write that waits for the disk, then a refusal and a look-up that need not wait at all.
            sent.add(wire.send(topic.produceRequest(0, WireTopic.batchOf("a")), WireTopic.PRODUCE_VERSION));
            sent.add(wire.send(topic.produceRequest(9, WireTopic.batchOf("a")), WireTopic.PRODUCE_VERSION));
            sent.add(wire.send(new ApiVersionsRequestData(), 0));
        }

        List<Integer> answered =
                sent.stream().map(request -> wire.receiveFrame().getInt()).toList();

        assertThat(answered)
                .isEqualTo(sent.stream().map(WireClient.Sent::correlationId).toList());
    }
}
