package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Fields.fields;
import static dev.headrace.systemtests.differential.ProduceScenarios.produce;
import static dev.headrace.systemtests.differential.Request.request;
import static dev.headrace.systemtests.differential.TestBatch.T0;
import static dev.headrace.systemtests.differential.TestBatch.batch;
import static dev.headrace.systemtests.differential.TestBatch.record;
import static org.apache.kafka.common.protocol.ApiKeys.LIST_OFFSETS;
import static org.apache.kafka.common.protocol.ApiKeys.OFFSET_FOR_LEADER_EPOCH;

import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** ListOffsets and OffsetForLeaderEpoch. */
final class ListOffsetsScenarios {
    /** From -1: latest, earliest, greatest timestamp, earliest local, latest tiered, pending upload, and one too far. */
    private static final int LAST_KIND = -7;

    private ListOffsetsScenarios() {}

    static Request listOffsets(Topic topic, Fields... partitions) {
        return request(
                LIST_OFFSETS,
                "replicaId: -1, timeoutMs: 60000, topics: [{topic: ?, partitions: ?}]",
                topic,
                List.of(partitions));
    }

    static Fields lookup(int partition, long timestamp) {
        return fields("partitionIndex: ?, timestamp: ?", partition, timestamp);
    }

    private static TestBatch timed(String codec, int... afterT0Ms) {
        return batch(
                codec,
                Arrays.stream(afterT0Ms)
                        .mapToObj(ms -> record(T0 + ms, null, "v"))
                        .toArray(SimpleRecord[]::new));
    }

    private static void everyKind(Script s, String state, Topic topic) {
        for (int kind = -1; kind >= LAST_KIND; kind--) {
            s.compare(state + ", kind " + kind, listOffsets(topic, lookup(0, kind)));
        }
        s.compare(state + ", time zero", listOffsets(topic, lookup(0, 0)));
    }

    @Scenario(LIST_OFFSETS)
    static void lookups(Script s) {
        Topic topic = s.createTopic("t", 1);
        everyKind(s, "empty", topic);
        s.prepare(produce(topic, timed("none", 10, 30, 20)));
        s.prepare(produce(topic, timed("zstd", 40, 70, 70, 50)));
        s.prepare(produce(topic, timed("none", 60, 70)));
        everyKind(s, "filled", topic);
        for (int ms : new int[] {10, 11, 20, 31, 41, 60, 70, 71}) {
            s.compare("time " + ms, listOffsets(topic, lookup(0, T0 + ms)));
        }
        s.prepare(DeleteRecordsScenarios.deleteRecords(topic, 0, 2));
        everyKind(s, "trimmed", topic);
        s.compare("time of a deleted record", listOffsets(topic, lookup(0, T0 + 30)));
    }

    @Scenario(value = LIST_OFFSETS, newestOnly = true)
    static void unusualLogs(Script s) {
        Topic untimed = s.createTopic("untimed", 1);
        s.prepare(produce(untimed, batch("none", record(-1, null, "a"))));
        everyKind(s, "no timestamps", untimed);
        Topic stamped = s.createTopic("stamped", 1, "message.timestamp.type=LogAppendTime");
        s.prepare(produce(stamped, timed("gzip", 1, 3, 2)));
        everyKind(s, "append time", stamped);
    }

    @Scenario(LIST_OFFSETS)
    static void refusals(Script s) {
        Topic topic = s.createTopic("t", 2);
        s.prepare(produce(topic, batch("a")));
        Request latest = listOffsets(topic, lookup(0, -1));
        s.compare("missing topic", listOffsets(Topic.MISSING, lookup(0, -1)));
        s.compare("illegal topic", listOffsets(Topic.ILLEGAL, lookup(0, -1)));
        s.compare("good and bad partitions", listOffsets(topic, lookup(2, -1), lookup(0, -1), lookup(-1, -1)));
        s.compare("one partition twice", listOffsets(topic, lookup(0, -1), lookup(0, -2), lookup(1, -1)));
        s.compare("no partitions", listOffsets(topic));
        s.compare("no topics", latest.with("topics: []"));
        s.compare("as a debugging client", latest.with("replicaId: -2"));
        s.compare("as a broker", latest.with("replicaId: 77"));
        if (s.version() >= 2) {
            s.compare("read committed", latest.with("isolationLevel: 1"));
            s.compare("unknown isolation level", latest.with("isolationLevel: 2"));
        }
        for (int epoch : new int[] {0, 1, -2}) {
            s.compare("current epoch " + epoch, listOffsets(topic, lookup(0, -1).with("currentLeaderEpoch: ?", epoch)));
        }
    }

    private static Request endOfEpoch(Topic topic, int partition, int epoch, int currentEpoch) {
        return request(
                OFFSET_FOR_LEADER_EPOCH,
                "replicaId: -1, topics: [{topic: ?, partitions: [?]}]",
                topic,
                fields("partition: ?, leaderEpoch: ?, currentLeaderEpoch: ?", partition, epoch, currentEpoch));
    }

    @Scenario(OFFSET_FOR_LEADER_EPOCH)
    static void endsOfEpochs(Script s) {
        Topic topic = s.createTopic("t", 1);
        s.compare("empty", endOfEpoch(topic, 0, 0, -1));
        s.prepare(produce(topic, batch("a", "b")));
        for (int epoch : new int[] {0, 1, -1, -2}) {
            s.compare("epoch " + epoch, endOfEpoch(topic, 0, epoch, -1));
            s.compare("current epoch " + epoch, endOfEpoch(topic, 0, 0, epoch));
        }
        s.compare("missing topic", endOfEpoch(Topic.MISSING, 0, 0, -1));
        s.compare("missing partition", endOfEpoch(topic, 1, 0, -1));
        s.compare("negative partition", endOfEpoch(topic, -1, 0, -1));
        s.compare("no topics", request(OFFSET_FOR_LEADER_EPOCH, ""));
        s.prepare(DeleteRecordsScenarios.deleteRecords(topic, 0, -1));
        s.compare("all deleted", endOfEpoch(topic, 0, 0, 0));
    }
}
