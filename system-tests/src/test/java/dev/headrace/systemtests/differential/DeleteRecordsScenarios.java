package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.FetchScenarios.fetch;
import static dev.headrace.systemtests.differential.ProduceScenarios.produce;
import static dev.headrace.systemtests.differential.Request.request;
import static dev.headrace.systemtests.differential.TestBatch.batch;
import static org.apache.kafka.common.protocol.ApiKeys.DELETE_RECORDS;

/** DeleteRecords. */
final class DeleteRecordsScenarios {
    private DeleteRecordsScenarios() {}

    static Request deleteRecords(Topic topic, int partition, long offset) {
        return request(
                DELETE_RECORDS,
                "timeoutMs: 60000, topics: [{topic: ?, partitions: [{partitionIndex: ?, offset: ?}]}]",
                topic,
                partition,
                offset);
    }

    @Scenario(DELETE_RECORDS)
    static void movingTheStart(Script s) {
        Topic topic = s.createTopic("t", 1);
        s.compare("empty log", deleteRecords(topic, 0, 0));
        s.prepare(produce(topic, batch("a", "b", "c")));
        s.prepare(produce(topic, batch("d", "e")));
        s.compare("inside a batch", deleteRecords(topic, 0, 2));
        s.compare("backwards", deleteRecords(topic, 0, 1));
        s.compare("beyond the end", deleteRecords(topic, 0, 6));
        s.compare("negative", deleteRecords(topic, 0, -2));
        s.compare("what is left", fetch(topic, 2));
        s.compare("everything", deleteRecords(topic, 0, -1));
        s.compare("nothing is left", fetch(topic, 4));
        s.compare("the log goes on", produce(topic, batch("f")));
        s.compare("what came after", fetch(topic, 5));
    }

    @Scenario(DELETE_RECORDS)
    static void refusals(Script s) {
        Topic compacted = s.createTopic("compacted", 1, "cleanup.policy=compact");
        Topic both = s.createTopic("both", 1, "cleanup.policy=compact,delete");
        s.compare("compacted", deleteRecords(compacted, 0, 0));
        s.compare("compacted and deleting", deleteRecords(both, 0, 0));
        s.compare("internal topic", deleteRecords(s.offsetsTopic(), 0, 0));
        s.compare("missing topic", deleteRecords(Topic.MISSING, 0, 0));
        s.compare("missing partition", deleteRecords(both, 1, 0));
        s.compare("no topics", request(DELETE_RECORDS, ""));
    }
}
