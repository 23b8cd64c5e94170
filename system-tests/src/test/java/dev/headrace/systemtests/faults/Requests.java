package dev.headrace.systemtests.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.harness.WireClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopicConfig;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Single requests for partition 0 of a topic. Nothing is retried, so no fault can hide behind a retry. */
public final class Requests {
    static final int PRODUCE_VERSION = 8;
    private static final int FETCH_VERSION = 12;
    private static final int CREATE_TOPICS_VERSION = 7;
    private static final int TIMEOUT_MS = 100_000;

    private Requests() {}

    static void createTopic(WireClient client, String name, int partitions, Map<String, String> settings) {
        var topic =
                new CreatableTopic().setName(name).setNumPartitions(partitions).setReplicationFactor((short) 1);
        // The records here are dated 1970, so retention would take them at its next look.
        topic.configs().add(new CreatableTopicConfig().setName("retention.ms").setValue("-1"));
        settings.forEach((key, value) ->
                topic.configs().add(new CreatableTopicConfig().setName(key).setValue(value)));
        var request = new CreateTopicsRequestData().setTimeoutMs(TIMEOUT_MS);
        request.topics().add(topic);

        var result = client.call(request, CREATE_TOPICS_VERSION, CreateTopicsResponseData.class)
                .topics()
                .find(name);
        assertThat(Errors.forCode(result.errorCode())).as("%s", result).isEqualTo(Errors.NONE);
    }

    public static MemoryRecords batchOf(String value) {
        return MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(1L, value.getBytes(UTF_8)));
    }

    public static ProduceRequestData produceRequest(String topic, MemoryRecords records) {
        var request = new ProduceRequestData().setAcks((short) -1).setTimeoutMs(TIMEOUT_MS);
        request.topicData()
                .add(new TopicProduceData()
                        .setName(topic)
                        .setPartitionData(List.of(new PartitionProduceData().setRecords(records))));
        return request;
    }

    public static PartitionProduceResponse produce(WireClient client, String topic, MemoryRecords records) {
        return client.call(produceRequest(topic, records), PRODUCE_VERSION, ProduceResponseData.class)
                .responses()
                .iterator()
                .next()
                .partitionResponses()
                .get(0);
    }

    /** Produces a record that must be accepted, and returns its offset. */
    public static long append(WireClient client, String topic, String value) {
        PartitionProduceResponse reply = produce(client, topic, batchOf(value));
        assertThat(Errors.forCode(reply.errorCode())).as("%s", reply).isEqualTo(Errors.NONE);
        return reply.baseOffset();
    }

    /** The values in the first megabyte from an offset on. */
    public static List<String> fetch(WireClient client, String topic, long offset) {
        var partition = new FetchPartition().setFetchOffset(offset).setPartitionMaxBytes(1 << 20);
        var request = new FetchRequestData()
                .setTopics(List.of(new FetchTopic().setTopic(topic).setPartitions(List.of(partition))));
        var reply = client.call(request, FETCH_VERSION, FetchResponseData.class)
                .responses()
                .get(0)
                .partitions()
                .get(0);
        assertThat(Errors.forCode(reply.errorCode())).isEqualTo(Errors.NONE);

        List<String> values = new ArrayList<>();
        ((MemoryRecords) reply.records())
                .records()
                .forEach(record -> values.add(UTF_8.decode(record.value()).toString()));
        return values;
    }
}
