package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.protocol.ApiKeys.ADD_OFFSETS_TO_TXN;
import static org.apache.kafka.common.protocol.ApiKeys.ADD_PARTITIONS_TO_TXN;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_TRANSACTIONS;
import static org.apache.kafka.common.protocol.ApiKeys.END_TXN;
import static org.apache.kafka.common.protocol.ApiKeys.FIND_COORDINATOR;
import static org.apache.kafka.common.protocol.ApiKeys.INIT_PRODUCER_ID;
import static org.apache.kafka.common.protocol.ApiKeys.LIST_TRANSACTIONS;

import java.util.List;

/** The requests that go to a transaction's coordinator. */
final class TransactionScenarios {
    /** Further than any id that the suite is given. */
    static final int STRANGER = 1_000_000;

    private TransactionScenarios() {}

    static Request findCoordinator(Script s, String id) {
        return GroupAdminScenarios.findCoordinator(s, id).with("keyType: 1");
    }

    @Scenario(value = FIND_COORDINATOR, from = 1)
    static void coordinators(Script s) {
        s.compare("found", findCoordinator(s, "any"));
    }

    @Scenario(INIT_PRODUCER_ID)
    static void takingAnId(Script s) {
        var producer = new Transactor(s, "p");
        s.compare("no time", producer.init().with("transactionTimeoutMs: 0"));
        s.compare("too long a time", producer.init().with("transactionTimeoutMs: 900001"));
        s.compare("first", producer.init());
        s.compare("second", producer.init().with("transactionTimeoutMs: 900000"));
        s.compare("state", producer.describe());
    }

    @Scenario(value = INIT_PRODUCER_ID, from = 3)
    static void resuming(Script s) {
        Transactor producer = Transactor.started(s, "p");
        s.compare("resumes", producer.resume());
        s.compare("resumes again, having missed the reply", producer.resume());
        s.compare("from the future", producer.shifted(0, 5).resume());
        s.compare("stranger", producer.shifted(STRANGER, 0).resume());
        s.compare("taken over", producer.init());
        s.compare("fenced", producer.shifted(0, 1).resume());
        s.compare("unknown id", producer.resume().with("transactionalId: ?", s.name("other")));
    }

    @Scenario(value = INIT_PRODUCER_ID, newestOnly = true)
    static void takingOverAnOpenTransaction(Script s) {
        Topic topic = s.createTopic("t", 1);
        Transactor old = Transactor.started(s, "p");
        s.prepare(old.produce(topic, 0, "x"));
        if (!s.compare("at once", old.init()).succeeded()) {
            s.await(old.init(), Reply::succeeded);
        }
        s.compare("state", old.describe());
        s.compare("old one commits", old.end(true));
        s.compare("old one writes", old.produce(topic, 0, "y"));
        s.compare("log", TransactionalRecordScenarios.fetchCommitted(topic, 0));
    }

    @Scenario(ADD_PARTITIONS_TO_TXN)
    static void addingPartitions(Script s) {
        Topic topic = s.createTopic("t", 3);
        Transactor producer = Transactor.started(s, "p");
        s.compare("unknown id", new Transactor(s, "other").add(topic, 0));
        s.compare("stranger", producer.shifted(STRANGER, 0).add(topic, 0));
        s.compare("wrong epoch", producer.shifted(0, 1).add(topic, 0));
        s.compare("missing topic", producer.add(Topic.MISSING, 0));
        s.compare("missing partition", producer.add(topic, 0, 3));
        s.compare("nothing has begun", producer.describe());
        s.compare("first", producer.add(topic, 0));
        s.compare("again, with another", producer.add(topic, 0, 1));
        s.compare("state", producer.describe());
        if (s.version() >= 4) {
            s.compare("verified", producer.verify(topic, 1, 2));
            s.compare("verified in the wrong epoch", producer.shifted(0, 1).verify(topic, 1));
        }
        s.compare("internal topic", producer.add(s.offsetsTopic(), 0));
    }

    @Scenario(ADD_OFFSETS_TO_TXN)
    static void addingGroups(Script s) {
        Transactor producer = Transactor.started(s, "p");
        s.compare("unknown id", new Transactor(s, "other").addGroup("g"));
        s.compare("empty id", producer.addGroup("g").with("transactionalId: ''"));
        s.compare("stranger", producer.shifted(STRANGER, 0).addGroup("g"));
        s.compare("wrong epoch", producer.shifted(0, 1).addGroup("g"));
        s.compare("first", producer.addGroup("g"));
        s.compare("again", producer.addGroup("g"));
        s.compare("state", producer.describe());
    }

    @Scenario(END_TXN)
    static void ending(Script s) {
        for (boolean commit : List.of(true, false)) {
            String end = commit ? "commit" : "abort";
            Transactor producer = Transactor.started(s, end);
            s.prepare(producer.addGroup(s.name("g")));
            s.compare(end + " of a stranger", producer.shifted(STRANGER, 0).end(commit));
            s.compare(end + " in the wrong epoch", producer.shifted(0, 2).end(commit));
            s.compare(end, producer.end(commit));
            producer.awaitCompletion();
            s.compare(end + " repeated", producer.end(commit));
            s.compare(end + " contradicted", producer.end(!commit));
            s.compare("state after " + end, producer.describe());
        }
    }

    @Scenario(END_TXN)
    static void endingNothing(Script s) {
        Transactor producer = Transactor.started(s, "p");
        s.compare("unknown id", new Transactor(s, "other").end(true));
        s.compare("empty id", producer.end(true).with("transactionalId: ''"));
        s.compare("commit", producer.end(true));
        s.compare("abort", producer.end(false));
    }

    @Scenario(value = END_TXN, from = Transactor.BUMPING_END)
    static void endingLate(Script s) {
        Transactor producer = Transactor.started(s, "p");
        s.prepare(producer.addGroup(s.name("g")));
        Request late = producer.end(true);
        producer.finish("first", true, true);
        s.prepare(producer.addGroup(s.name("g")));
        s.compare("during the next", late);
        s.compare("state", producer.describe());
    }

    @Scenario(value = END_TXN, from = Transactor.BUMPING_END - 1, to = Transactor.BUMPING_END - 1)
    static void endingOnAnotherConnection(Script s) {
        Transactor producer = Transactor.started(s, "p");
        s.prepare(producer.addGroup(s.name("g")));
        s.start(producer.end(true)).compare("first try");
    }

    @Scenario(value = END_TXN, from = Transactor.BUMPING_END - 1)
    static void endingAfterBeingReplaced(Script s) {
        Transactor producer = Transactor.started(s, "p");
        s.prepare(producer.addGroup(s.name("g")));
        s.compare("commit", producer.end(true));
        producer.awaitCompletion();
        s.prepare(producer.init());
        s.compare("commit repeated", producer.end(true));
        s.compare("next transaction", producer.addGroup(s.name("g")));
    }

    @Scenario(value = END_TXN, from = Transactor.BUMPING_END - 1)
    static void runningOutOfTime(Script s) {
        var producer = new Transactor(s, "p");
        producer.learn(s.prepare(producer.init().with("transactionTimeoutMs: 1")));
        s.prepare(producer.addGroup(s.name("g")));
        producer.awaitCompletion();
        s.compare("state", producer.describe());
        s.compare("commit", producer.end(true));
        s.compare("resumes", producer.resume());
    }

    @Scenario(DESCRIBE_TRANSACTIONS)
    static void describing(Script s) {
        Transactor producer = Transactor.started(s, "p");
        s.compare("several", request(DESCRIBE_TRANSACTIONS, "transactionalIds: [?, '', 'none']", producer.id()));
    }

    @Scenario(LIST_TRANSACTIONS)
    static void listing(Script s) {
        Transactor idle = Transactor.started(s, "idle");
        Transactor busy = Transactor.started(s, "busy");
        s.prepare(busy.addGroup(s.name("g")));
        // These two come first so that their ids are numbered alike, whatever the order of a list.
        s.compare("idle", idle.describe());
        s.compare("busy", busy.describe());
        Request both = request(LIST_TRANSACTIONS, "producerIdFilters: [?, ?]", idle.producerId(), busy.producerId());
        s.compare("by producer", both);
        s.compare("by state", both.with("stateFilters: ['Ongoing', 'Dead']"));
        s.compare("unknown state", both.with("stateFilters: ['Asleep']"));
        if (s.version() >= 1) {
            s.compare("by age", both.with("durationFilter: 3600000"));
        }
        if (s.version() >= 2) {
            s.compare("by pattern", both.with("transactionalIdPattern: '.*idle'"));
            s.compare("by part of an id", both.with("transactionalIdPattern: 'idle'"));
            s.compare("bad pattern", both.with("transactionalIdPattern: '('"));
        }
    }
}
