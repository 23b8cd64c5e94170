package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.FetchScenarios.at;
import static dev.headrace.systemtests.differential.FetchScenarios.fetch;
import static dev.headrace.systemtests.differential.ProduceScenarios.produce;
import static dev.headrace.systemtests.differential.Request.request;
import static dev.headrace.systemtests.differential.TestBatch.batch;
import static org.apache.kafka.common.protocol.ApiKeys.FETCH;

/** Incremental fetch sessions (KIP-227). */
final class FetchSessionScenarios {
    private static final String SESSION = "sessionId: ?, sessionEpoch: ?";
    private static final Request UNCHANGED = request(FETCH, "");

    private FetchSessionScenarios() {}

    private static long open(Script s, String label, Request request) {
        return s.compare(label, request.with("sessionEpoch: 0")).number("/sessionId");
    }

    @Scenario(value = FETCH, from = 7)
    static void onlyChangesAreSent(Script s) {
        Topic topic = s.createTopic("t", 3);
        s.prepare(produce(topic, 0, batch("a")));
        int id = (int) open(s, "open", fetch(topic, at(0, 0), at(1, 0)));
        s.compare("offset not moved", UNCHANGED.with(SESSION, id, 1));
        s.compare("offset moved", fetch(topic, at(0, 1)).with(SESSION, id, 2));
        s.prepare(produce(topic, 1, batch("b")));
        s.compare("new records", UNCHANGED.with(SESSION, id, 3));
        s.compare("partition added", fetch(topic, at(1, 1), at(2, 0)).with(SESSION, id, 4));
        s.prepare(DeleteRecordsScenarios.deleteRecords(topic, 0, 1));
        s.compare("start moved", UNCHANGED.with(SESSION, id, 5));
        s.prepare(produce(topic, 1, batch("c")));
        String forget = "forgottenTopicsData: [{topic: ?, partitions: ?}]";
        s.compare("partition forgotten", UNCHANGED.with(SESSION, id, 6).with(forget, topic, new Integer[] {1, 8}));
        s.compare("errors", fetch(topic, at(2, 9), at(7, 0)).with(SESSION, id, 7));
        s.compare("errors are repeated", UNCHANGED.with(SESSION, id, 8));
        s.compare("error mended", fetch(topic, at(2, 0)).with(SESSION, id, 9));
        s.compare("all forgotten", UNCHANGED.with(SESSION, id, 10).with(forget, topic, new Integer[] {0, 2, 7}));
        s.compare("after all were forgotten", UNCHANGED.with(SESSION, id, 11));
    }

    @Scenario(value = FETCH, from = 7)
    static void idsAndEpochs(Script s) {
        Topic topic = s.createTopic("t", 1);
        open(s, "open with no partitions", UNCHANGED);
        open(s, "open with a missing topic", fetch(Topic.MISSING, 0));
        int first = (int) open(s, "open", fetch(topic, 0));
        s.compare("epoch ahead", UNCHANGED.with(SESSION, first, 2));
        s.compare("right epoch", UNCHANGED.with(SESSION, first, 1));
        s.compare("epoch repeated", UNCHANGED.with(SESSION, first, 1));
        s.compare("negative epoch", UNCHANGED.with(SESSION, first, -5));
        s.compare("epoch without an id", fetch(topic, 0).with(SESSION, 0, 1));
        int second = (int) open(s, "replace", fetch(topic, 0).with("sessionId: ?", first));
        s.compare("replaced session", UNCHANGED.with(SESSION, first, 2));
        s.compareAt(
                s.version() < 13 ? 13 : 12,
                "names and ids mixed",
                fetch(topic, 0).with(SESSION, second, 1));
        s.compare("close", fetch(topic, 0).with(SESSION, second, -1));
        s.compare("closed session", UNCHANGED.with(SESSION, second, 1));
    }

    @Scenario(value = FETCH, from = 7)
    static void partitionsTakeTurns(Script s) {
        Topic topic = s.createTopic("t", 3);
        for (int partition = 0; partition < 3; partition++) {
            s.prepare(produce(topic, partition, batch("a")));
        }
        String oneBatch = "maxBytes: " + batch("a").sizeBytes();
        int id =
                (int) open(s, "open", fetch(topic, at(0, 0), at(1, 0), at(2, 0)).with(oneBatch));
        for (int epoch = 1; epoch <= 4; epoch++) {
            s.compare("turn " + epoch, UNCHANGED.with(SESSION, id, epoch).with(oneBatch));
        }
    }

    @Scenario(value = FETCH, from = 12, to = 13)
    static void topicDeletedDuringASession(Script s) {
        Topic topic = s.createTopic("t", 1);
        int id = (int) open(s, "open", fetch(topic, 0));
        s.deleteTopic(topic);
        s.compare("deleted", UNCHANGED.with(SESSION, id, 1));
        s.prepare(produce(s.createTopic("t", 1), batch("new")));
        s.compare("created again", UNCHANGED.with(SESSION, id, 2));
        s.compare("the old topic without a session", fetch(topic, 0));
    }
}
