package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.FetchScenarios.fetch;
import static dev.headrace.systemtests.differential.ProduceScenarios.produce;
import static dev.headrace.systemtests.differential.Request.request;
import static dev.headrace.systemtests.differential.TestBatch.batch;
import static org.apache.kafka.common.protocol.ApiKeys.INIT_PRODUCER_ID;
import static org.apache.kafka.common.protocol.ApiKeys.PRODUCE;

/** InitProducerId, and the sequences and epochs of idempotent producers. */
final class IdempotenceScenarios {
    private IdempotenceScenarios() {}

    static Request initProducerId() {
        return request(INIT_PRODUCER_ID, "transactionalId: null, transactionTimeoutMs: 60000");
    }

    @Scenario(INIT_PRODUCER_ID)
    static void newProducers(Script s) {
        s.newProducerId();
        s.compare("first", initProducerId());
        s.compare("second", initProducerId());
        s.compare("negative timeout", initProducerId().with("transactionTimeoutMs: -1"));
        s.compare("empty transactional id", initProducerId().with("transactionalId: ''"));
    }

    @Scenario(value = INIT_PRODUCER_ID, from = 3)
    static void knownProducers(Script s) {
        long id = s.newProducerId();
        s.compare("id and epoch", initProducerId().with("producerId: ?, producerEpoch: 0", id));
        s.compare("id alone", initProducerId().with("producerId: ?", id));
        s.compare("epoch alone", initProducerId().with("producerEpoch: 3"));
    }

    @Scenario(PRODUCE)
    static void sequences(Script s) {
        Topic topic = s.createTopic("t", 1);
        long id = s.newProducerId();
        s.compare("first", produce(topic, batch("a", "b").from(id, 0, 0)));
        s.compare("duplicate", produce(topic, batch("a", "b").from(id, 0, 0)));
        s.compare(
                "duplicate with other contents", produce(topic, batch("x", "y").from(id, 0, 0)));
        s.compare("part of the first", produce(topic, batch("a").from(id, 0, 0)));
        s.compare("overlap", produce(topic, batch("b", "c").from(id, 0, 1)));
        s.compare("gap", produce(topic, batch("x").from(id, 0, 3)));
        for (int sequence = 2; sequence < 7; sequence++) {
            s.compare("sequence " + sequence, produce(topic, batch("c").from(id, 0, sequence)));
        }
        s.compare("duplicate of the fifth last", produce(topic, batch("c").from(id, 0, 2)));
        s.compare("duplicate of the sixth last", produce(topic, batch("a", "b").from(id, 0, 0)));
        for (int sequence = 7; sequence < 12; sequence++) {
            s.prepare(produce(topic, batch("c").from(id, 0, sequence)));
        }
        s.compare(
                "duplicate of the eleventh last", produce(topic, batch("a", "b").from(id, 0, 0)));
        s.compare("another producer", produce(topic, batch("d").from(s.newProducerId(), 0, 0)));
        s.compare("stored", fetch(topic, 0));
    }

    @Scenario(PRODUCE)
    static void epochs(Script s) {
        Topic topic = s.createTopic("t", 1);
        long id = s.newProducerId();
        s.compare("first", produce(topic, batch("a").from(id, 1, 0)));
        s.compare("older epoch", produce(topic, batch("x").from(id, 0, 1)));
        s.compare("newer epoch, sequence not zero", produce(topic, batch("x").from(id, 2, 1)));
        s.compare("newer epoch", produce(topic, batch("b").from(id, 3, 0)));
        s.compare("duplicate from the old epoch", produce(topic, batch("a").from(id, 1, 0)));
        s.compare("negative epoch", produce(topic, batch("x").from(id, -1, 1)));
        s.compare("stored", fetch(topic, 0));
    }

    @Scenario(value = PRODUCE, newestOnly = true)
    static void unknownProducers(Script s) {
        Topic topic = s.createTopic("t", 2);
        s.compare("late start in an empty log", produce(topic, 1, batch("a").from(s.newProducerId(), 0, 17)));
        s.prepare(produce(topic, batch("a")));
        s.compare("late start", produce(topic, batch("b").from(s.newProducerId(), 4, 17)));
        long id = s.newProducerId();
        s.compare("up to the last sequence", produce(topic, batch("c").from(id, 0, Integer.MAX_VALUE)));
        s.compare("wrapped to zero", produce(topic, batch("d").from(id, 0, 0)));
        long across = s.newProducerId();
        TestBatch wrapping = batch("e", "f", "g").from(across, 0, Integer.MAX_VALUE - 1);
        s.compare("wrapping within a batch", produce(topic, wrapping));
        s.compare("its duplicate", produce(topic, wrapping));
        s.compare("after it", produce(topic, batch("h").from(across, 0, 1)));
        s.compare("stored", fetch(topic, 0));
        s.prepare(DeleteRecordsScenarios.deleteRecords(topic, 0, -1));
        s.compare(
                "next after its records were deleted", produce(topic, batch("i").from(id, 0, 1)));
        s.compare(
                "gap after its records were deleted", produce(topic, batch("j").from(across, 0, 9)));
    }

    @Scenario(PRODUCE)
    static void transactionalBatchWithoutAnId(Script s) {
        Topic topic = s.createTopic("t", 1);
        TestBatch batch = batch("x").from(s.newProducerId(), 0, 0).flagged(TestBatch.TRANSACTIONAL);
        s.compare("refused", produce(topic, batch));
        s.compare("stored", fetch(topic, 0));
    }
}
