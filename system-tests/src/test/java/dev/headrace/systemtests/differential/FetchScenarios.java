package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Fields.fields;
import static dev.headrace.systemtests.differential.ProduceScenarios.produce;
import static dev.headrace.systemtests.differential.Request.request;
import static dev.headrace.systemtests.differential.TestBatch.batch;
import static dev.headrace.systemtests.differential.TestBatch.values;
import static org.apache.kafka.common.protocol.ApiKeys.FETCH;

import java.util.List;

/** Fetch without a session. */
final class FetchScenarios {
    /** Longer than a client waits for any reply, so a fetch that is wrongly held fails its scenario. */
    private static final int FOR_EVER_MS = 600_000;

    private FetchScenarios() {}

    static Request fetch(Topic topic, long offset) {
        return fetch(topic, at(0, offset));
    }

    static Request fetch(Topic topic, Fields... partitions) {
        return request(FETCH, "topics: [{topic: ?, partitions: ?}]", topic, List.of(partitions));
    }

    static Fields at(int partition, long offset) {
        return fields("partition: ?, fetchOffset: ?, partitionMaxBytes: 1048576", partition, offset);
    }

    @Scenario(FETCH)
    static void offsets(Script s) {
        Topic topic = s.createTopic("t", 1);
        s.compare("empty log", fetch(topic, 0));
        s.compare("beyond an empty log", fetch(topic, 1));
        s.prepare(produce(topic, batch("a", "b", "c")));
        s.prepare(produce(topic, batch("gzip", values("d", "e"))));
        for (long offset : new long[] {0, 1, 3, 4, 5, 6, -1, -2, Long.MAX_VALUE}) {
            s.compare("offset " + offset, fetch(topic, offset));
        }
        s.compare("read committed", fetch(topic, 0).with("isolationLevel: 1"));
        s.compare("read committed at the end", fetch(topic, 5).with("isolationLevel: 1"));
        s.compare("read committed beyond the end", fetch(topic, 6).with("isolationLevel: 1"));
        s.compare("unknown isolation level", fetch(topic, 0).with("isolationLevel: 2"));
        s.compare("with a rack", fetch(topic, 3).with("rackId: 'north'"));
        s.prepare(DeleteRecordsScenarios.deleteRecords(topic, 0, 2));
        s.compare("before the start", fetch(topic, 1));
        s.compare("at a start inside a batch", fetch(topic, 2));
    }

    @Scenario(FETCH)
    static void sources(Script s) {
        Topic topic = s.createTopic("t", 1);
        s.prepare(produce(topic, batch("a")));
        s.compare("missing topic", fetch(Topic.MISSING, 0));
        s.compare("illegal topic", fetch(Topic.ILLEGAL, 0));
        s.compare("good and bad partitions", fetch(topic, at(3, 0), at(0, 0), at(-1, 0)));
        s.compare("one partition twice", fetch(topic, at(0, 0), at(0, 1)));
        s.compare("no partitions", fetch(topic));
        s.compare("no topics", request(FETCH, ""));
        s.compare(
                "good and bad topics",
                request(
                        FETCH,
                        "topics: [{topic: ?, partitions: [?]}, {topic: ?, partitions: [?]}]",
                        Topic.MISSING,
                        at(0, 0),
                        topic,
                        at(0, 0)));
        String replica = s.version() < 15 ? "replicaId: ?" : "replicaState: {replicaId: ?}";
        s.compare("as a debugging client", fetch(topic, 0).with(replica, -2));
        s.compare("as a broker that is no replica", fetch(topic, 0).with(replica, 77));
    }

    @Scenario(FETCH)
    static void limits(Script s) {
        Topic topic = s.createTopic("t", 3);
        int size = batch("0").sizeBytes();
        for (int i = 0; i < 6; i++) {
            s.prepare(produce(topic, 1 + i % 2, batch(Integer.toString(i))));
        }
        s.compare("negative request limit", fetch(topic, at(1, 0)).with("maxBytes: -1"));
        s.compare("negative partition limit", fetch(topic, at(1, 0).with("partitionMaxBytes: -1")));
        for (int limit : new int[] {0, 1, size, size + 20, 2 * size, 4 * size}) {
            s.compare(
                    "request limit " + limit,
                    fetch(topic, at(0, 0), at(2, 0), at(1, 0)).with("maxBytes: ?", limit));
            s.compare(
                    "partition limit " + limit,
                    fetch(
                            topic,
                            at(0, 0).with("partitionMaxBytes: ?", limit),
                            at(2, 0).with("partitionMaxBytes: ?", limit),
                            at(1, 0).with("partitionMaxBytes: ?", limit)));
        }
    }

    @Scenario(value = FETCH, from = 9)
    static void leaderEpochs(Script s) {
        Topic topic = s.createTopic("t", 1);
        s.prepare(produce(topic, batch("a", "b")));
        for (int epoch : new int[] {0, 1, -2}) {
            s.compare("current epoch " + epoch, fetch(topic, at(0, 0).with("currentLeaderEpoch: ?", epoch)));
        }
        if (s.version() >= 12) {
            s.compare("last fetched epoch agrees", fetch(topic, at(0, 1).with("lastFetchedEpoch: 0")));
            s.compare("diverged beyond the end", fetch(topic, at(0, 9).with("lastFetchedEpoch: 0")));
            s.compare("last fetched epoch unknown", fetch(topic, at(0, 1).with("lastFetchedEpoch: 5")));
        }
    }

    @Scenario(FETCH)
    static void zstd(Script s) {
        Topic byProducer = s.createTopic("producer", 1);
        s.prepare(produce(byProducer, batch("zstd", values("a"))));
        s.compare("chosen by the producer", fetch(byProducer, 0));
        Topic byTopic = s.createTopic("topic", 1, "compression.type=zstd");
        s.compare("chosen by an empty topic", fetch(byTopic, 0));
        s.prepare(produce(byTopic, batch("a")));
        s.compare("chosen by the topic", fetch(byTopic, 0));
    }

    @Scenario(FETCH)
    static void longPoll(Script s) {
        Topic topic = s.createTopic("t", 2);
        String patient = "minBytes: ?, maxWaitMs: " + FOR_EVER_MS;
        s.compare("nothing arrives", fetch(topic, 0).with("minBytes: 1, maxWaitMs: 20"));
        s.compare("no minimum", fetch(topic, 0).with(patient, 0));
        s.compare("an error ends the wait", fetch(topic, at(0, 0), at(1, 5)).with(patient, 1));
        s.compare("nothing to wait for", request(FETCH, patient, 1));
        s.compare("negative wait", fetch(topic, 0).with("minBytes: 1, maxWaitMs: -1"));

        var waiting = s.start(
                fetch(topic, at(0, 0), at(1, 0)).with(patient, 2 * batch("a").sizeBytes()));
        s.prepare(produce(topic, 0, batch("a")));
        s.prepare(produce(topic, 1, batch("b")));
        waiting.compare("enough arrives");
        s.compare("too little arrives", fetch(topic, 0).with("minBytes: 9999, maxWaitMs: 20"));
    }
}
