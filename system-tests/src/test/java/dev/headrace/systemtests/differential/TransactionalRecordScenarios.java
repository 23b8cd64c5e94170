package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.FetchScenarios.fetch;
import static dev.headrace.systemtests.differential.ListOffsetsScenarios.listOffsets;
import static dev.headrace.systemtests.differential.ListOffsetsScenarios.lookup;
import static dev.headrace.systemtests.differential.OffsetScenarios.fetchOffsets;
import static dev.headrace.systemtests.differential.OffsetScenarios.offset;
import static dev.headrace.systemtests.differential.Request.request;
import static dev.headrace.systemtests.differential.TestBatch.batch;
import static dev.headrace.systemtests.differential.TransactionScenarios.STRANGER;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_PRODUCERS;
import static org.apache.kafka.common.protocol.ApiKeys.FETCH;
import static org.apache.kafka.common.protocol.ApiKeys.LIST_OFFSETS;
import static org.apache.kafka.common.protocol.ApiKeys.OFFSET_FETCH;
import static org.apache.kafka.common.protocol.ApiKeys.PRODUCE;
import static org.apache.kafka.common.protocol.ApiKeys.TXN_OFFSET_COMMIT;
import static org.apache.kafka.common.protocol.ApiKeys.WRITE_TXN_MARKERS;

import java.util.List;

/** Records and offsets that are written in transactions, and what readers see of them. */
final class TransactionalRecordScenarios {
    private TransactionalRecordScenarios() {}

    static Request fetchCommitted(Topic topic, long offset) {
        return fetch(topic, offset).with("isolationLevel: 1");
    }

    @Scenario(PRODUCE)
    static void producing(Script s) {
        boolean bumps = s.version() >= Transactor.ADDING_PRODUCE;
        Topic topic = s.createTopic("t", 2);
        Transactor producer = Transactor.started(s, "p");
        s.compare("stranger", producer.shifted(STRANGER, 0).produce(topic, 0, "x"));
        s.compare("wrong epoch", producer.shifted(0, 1).produce(topic, 0, "x"));
        s.prepare(producer.add(topic, 0));
        s.compare("added", producer.produce(topic, 0, "a"));
        s.compare("not added", producer.produce(topic, 1, "b"));
        s.compare("state", producer.describe());
        Request late = producer.produce(topic, 0, "late");
        producer.finish("commit", true, bumps);
        s.compare("late", late);
        s.compare("log", fetchCommitted(topic, 0));
    }

    @Scenario(PRODUCE)
    static void producingAfterAnAbort(Script s) {
        Topic topic = s.createTopic("t", 1);
        Transactor producer = Transactor.started(s, "p");
        s.prepare(producer.add(topic, 0));
        s.prepare(producer.produce(topic, 0, "aborted"));
        producer.finish("abort", false, s.version() >= Transactor.ADDING_PRODUCE);
        s.prepare(producer.add(topic, 0));
        Request next = producer.produce(topic, 0, "next");
        s.compare("first try", next);
        s.prepare(next);
        s.compare("log", fetch(topic, 0));
    }

    /** Offsets 0 to 6: aborted, committed, plain, the abort's marker, the commit's marker, open, plain. */
    private static Topic interleaved(Script s) {
        Topic topic = s.createTopic("t", 1);
        Transactor aborting = Transactor.started(s, "aborting");
        Transactor committing = Transactor.started(s, "committing");
        s.prepare(aborting.produce(topic, 0, "aborted"));
        s.prepare(committing.produce(topic, 0, "committed"));
        s.prepare(ProduceScenarios.produce(topic, batch("plain")));
        aborting.finish("abort", false, true);
        committing.finish("commit", true, true);
        s.prepare(aborting.produce(topic, 0, "open"));
        s.prepare(ProduceScenarios.produce(topic, batch("behind the open one")));
        return topic;
    }

    @Scenario(FETCH)
    static void reading(Script s) {
        Topic topic = interleaved(s);
        s.compare("everything", fetch(topic, 0));
        for (int offset : List.of(0, 2, 4, 5, 6, 7, 8)) {
            s.compare("committed from " + offset, fetchCommitted(topic, offset));
        }
    }

    @Scenario(value = LIST_OFFSETS, from = 2)
    static void lookingUp(Script s) {
        Topic topic = interleaved(s);
        s.compare("end", listOffsets(topic, lookup(0, -1)));
        s.compare("stable end", listOffsets(topic, lookup(0, -1)).with("isolationLevel: 1"));
        s.compare("stable start", listOffsets(topic, lookup(0, -2)).with("isolationLevel: 1"));
        s.compare("stable time", listOffsets(topic, lookup(0, TestBatch.T0)).with("isolationLevel: 1"));
    }

    private static Request producersOf(Topic topic, Integer... partitions) {
        return request(
                DESCRIBE_PRODUCERS, "topics: [{name: ?, partitionIndexes: ?}]", topic.name(), List.of(partitions));
    }

    @Scenario(DESCRIBE_PRODUCERS)
    static void producers(Script s) {
        Topic topic = interleaved(s);
        s.compare("some", producersOf(topic, 0));
        s.compare("none", producersOf(s.createTopic("empty", 1), 0));
        s.compare("missing partition", producersOf(topic, 1));
        s.compare("missing topic", producersOf(Topic.MISSING, 0));
    }

    private static Request abortMarker(Transactor producer, int epoch, Topic topic, int partition) {
        return marker(false, producer, epoch, topic, partition);
    }

    private static Request marker(boolean commit, Transactor producer, int epoch, Topic topic, int partition) {
        return request(
                WRITE_TXN_MARKERS,
                "markers: [{transactionResult: ?, producerId: ?, producerEpoch: ?, coordinatorEpoch: 0, topics: [{name: ?, partitionIndexes: [?]}]}]",
                commit,
                producer.producerId(),
                epoch,
                topic.name(),
                partition);
    }

    @Scenario(WRITE_TXN_MARKERS)
    static void abortingByHand(Script s) {
        Topic topic = s.createTopic("t", 1);
        Transactor producer = Transactor.started(s, "p");
        producer.learn(s.prepare(producer.init()));
        s.prepare(producer.produce(topic, 0, "hung"));
        s.compare("missing topic", abortMarker(producer, 1, Topic.MISSING, 0));
        s.compare("missing partition", abortMarker(producer, 1, topic, 1));
        s.compare("old epoch", abortMarker(producer, 0, topic, 0));
        s.compare("aborted", abortMarker(producer, 1, topic, 0));
        s.compare("log", fetchCommitted(topic, 0));
        s.compare("unknown producer", abortMarker(producer.shifted(STRANGER, 0), 0, topic, 0));
        s.compare("later epoch", abortMarker(producer, 2, topic, 0));
        s.compare("commit", marker(true, producer, 2, topic, 0));
    }

    @Scenario(TXN_OFFSET_COMMIT)
    static void committingOffsets(Script s) {
        boolean bumps = s.version() >= Transactor.ADDING_OFFSET_COMMIT;
        Topic topic = s.createTopic("t", 2);
        String group = s.name("g");
        Request stored = fetchOffsets(s, group, topic, 0, 1);
        Transactor producer = Transactor.started(s, "p");
        s.compare("stranger", producer.shifted(STRANGER, 0).commitOffsets(group, topic, offset(0, 1)));
        s.compare("wrong epoch", producer.shifted(0, 1).commitOffsets(group, topic, offset(0, 2)));
        s.compare("not added", producer.commitOffsets(group, topic, offset(0, 3)));
        s.prepare(producer.addGroup(group));
        s.compare("added", producer.commitOffsets(group, topic, offset(0, 4), offset(2, 4)));
        s.compare("missing topic", producer.commitOffsets(group, Topic.MISSING, offset(0, 4)));
        s.compare("pending", stored);
        producer.finish("commit", true, bumps);
        s.compare("committed", stored);
        s.prepare(producer.addGroup(group));
        s.compare("next", producer.commitOffsets(group, topic, offset(0, 5), offset(1, 5)));
        producer.finish("abort", false, bumps);
        s.compare("aborted", stored);
    }

    @Scenario(value = TXN_OFFSET_COMMIT, from = 3)
    static void committingAsAMember(Script s) {
        Topic topic = s.createTopic("t", 1);
        String group = s.name("g");
        Member member = Member.dynamic(s, group, "a").settleAlone();
        Transactor producer = Transactor.started(s, "p");
        s.prepare(producer.addGroup(group));
        Request commit = producer.commitOffsets(group, topic, offset(0, 1));
        String as = "memberId: ?, generationIdOrMemberEpoch: ?";
        s.compare("member", commit.with(as, member.id(), 1));
        s.compare("wrong generation", commit.with(as, member.id(), 7));
        s.compare("unknown member", commit.with(as, "nobody", 1));
        s.compare("no member", commit);
    }

    @Scenario(value = OFFSET_FETCH, from = 7)
    static void stableOffsets(Script s) {
        Topic topic = s.createTopic("t", 2);
        String group = s.name("g");
        s.prepare(OffsetScenarios.commit(group, topic, offset(0, 1), offset(1, 1)));
        Transactor producer = Transactor.started(s, "p");
        s.prepare(producer.commitOffsets(group, topic, offset(0, 2)));
        Request stable = fetchOffsets(s, group, topic, 0, 1).with("requireStable: true");
        s.compare("pending", stable);
        s.compare(
                "pending, of all topics",
                OffsetScenarios.fetchTopics(s, group, null).with("requireStable: true"));
        producer.finish("commit", true, true);
        s.compare("committed", stable);
    }
}
