package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Fields.fields;
import static dev.headrace.systemtests.differential.Request.request;
import static dev.headrace.systemtests.differential.TestBatch.batch;
import static org.apache.kafka.common.protocol.ApiKeys.ADD_OFFSETS_TO_TXN;
import static org.apache.kafka.common.protocol.ApiKeys.ADD_PARTITIONS_TO_TXN;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_TRANSACTIONS;
import static org.apache.kafka.common.protocol.ApiKeys.END_TXN;
import static org.apache.kafka.common.protocol.ApiKeys.INIT_PRODUCER_ID;
import static org.apache.kafka.common.protocol.ApiKeys.TXN_OFFSET_COMMIT;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A transactional producer: it remembers its id, epoch and sequences, and builds its requests from them. */
final class Transactor {
    /** So long that no transaction runs out of time unless its scenario shortens it. */
    static final int TIMEOUT_MS = 600_000;

    /** The first versions of KIP-890's protocol. */
    static final int BUMPING_END = 5;

    static final int ADDING_PRODUCE = 12;
    static final int ADDING_OFFSET_COMMIT = 5;

    private final Script script;
    private final String id;
    private final Map<Integer, Integer> sequences = new HashMap<>();
    private long producerId = -1;
    private int epoch = -1;

    Transactor(Script script, String suffix) {
        this.script = script;
        this.id = script.name(suffix);
    }

    static Transactor started(Script script, String suffix) {
        var producer = new Transactor(script, suffix);
        producer.learn(script.await(producer.init(), Reply::succeeded));
        return producer;
    }

    String id() {
        return id;
    }

    long producerId() {
        return producerId;
    }

    /** A producer that claims to be this one, some ids and epochs further on. */
    Transactor shifted(int ids, int epochs) {
        var other = new Transactor(script, id.substring(script.name("").length()));
        other.producerId = producerId + ids;
        other.epoch = epoch + epochs;
        return other;
    }

    /** Takes the id and epoch from a reply to InitProducerId or EndTxn, if it has any. */
    void learn(Reply reply) {
        if (reply.succeeded() && reply.json().has("producerId")) {
            producerId = reply.number("/producerId");
            epoch = (int) reply.number("/producerEpoch");
            sequences.clear();
        }
    }

    Request init() {
        return request(INIT_PRODUCER_ID, "transactionalId: ?, transactionTimeoutMs: ?", id, TIMEOUT_MS);
    }

    Request resume() {
        return identified(init());
    }

    Request add(Topic topic, Integer... partitions) {
        return add(false, topic, partitions);
    }

    Request verify(Topic topic, Integer... partitions) {
        return add(true, topic, partitions);
    }

    private Request add(boolean verifyOnly, Topic topic, Integer... partitions) {
        List<Fields> topics = List.of(fields("name: ?, partitions: ?", topic.name(), List.of(partitions)));
        if (script.version(ADD_PARTITIONS_TO_TXN) < 4) {
            return request(
                    ADD_PARTITIONS_TO_TXN,
                    "v3AndBelowTransactionalId: ?, v3AndBelowProducerId: ?, v3AndBelowProducerEpoch: ?, v3AndBelowTopics: ?",
                    id,
                    producerId,
                    epoch,
                    topics);
        }
        return request(
                ADD_PARTITIONS_TO_TXN,
                "transactions: [{transactionalId: ?, producerId: ?, producerEpoch: ?, verifyOnly: ?, topics: ?}]",
                id,
                producerId,
                epoch,
                verifyOnly,
                topics);
    }

    Request addGroup(String group) {
        return identified(request(ADD_OFFSETS_TO_TXN, "groupId: ?", group));
    }

    Request commitOffsets(String group, Topic topic, Fields... offsets) {
        return identified(request(
                TXN_OFFSET_COMMIT, "groupId: ?, topics: [{topic: ?, partitions: ?}]", group, topic, List.of(offsets)));
    }

    /** Uses up a sequence number. */
    Request produce(Topic topic, int partition, String value) {
        int sequence = sequences.merge(partition, 1, Integer::sum) - 1;
        TestBatch batch = batch(value).from(producerId, epoch, sequence).flagged(TestBatch.TRANSACTIONAL);
        return ProduceScenarios.produce(topic, partition, batch).with("transactionalId: ?", id);
    }

    Request end(boolean commit) {
        return identified(request(END_TXN, "committed: ?", commit));
    }

    /** Ends the transaction in one protocol or the other, and waits until its markers are written. */
    void finish(String label, boolean commit, boolean bumps) {
        learn(script.compareAt(bumps ? BUMPING_END : BUMPING_END - 1, label, end(commit)));
        awaitCompletion();
    }

    Request describe() {
        return request(DESCRIBE_TRANSACTIONS, "transactionalIds: [?]", id);
    }

    void awaitCompletion() {
        script.await(
                describe(),
                reply -> reply.text("/transactionStates/0/transactionState").startsWith("Complete"));
    }

    private Request identified(Request request) {
        return request.with("transactionalId: ?, producerId: ?, producerEpoch: ?", id, producerId, epoch);
    }
}
