package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Fields.fields;
import static dev.headrace.systemtests.differential.Need.cluster;
import static dev.headrace.systemtests.differential.Need.group;
import static dev.headrace.systemtests.differential.Need.topic;
import static dev.headrace.systemtests.differential.Need.transaction;
import static dev.headrace.systemtests.differential.TestBatch.batch;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.ApiKeys;

/** A request, and the rights that Kafka's documentation says it takes. The table has one for every API that needs any. */
record GuardedRequest(ApiKeys api, int from, int to, Function<Names, Fields> fields, List<Need> needs) {
    /** What a request is about. */
    record Names(Script script, Topic topic, String group, String transaction) {}

    private static final String PRODUCER = "transactionalId: ?, producerId: 999999, producerEpoch: 0";

    static final List<GuardedRequest> TABLE = Stream.of(
                    ofRecords(), ofTopics(), ofGroups(), ofTransactions(), ofTheCluster())
            .flatMap(List::stream)
            .toList();

    Request about(Names names) {
        return new Request(api, fields.apply(names));
    }

    IntStream versions() {
        return IntStream.rangeClosed(Math.max(from, api.oldestVersion()), Math.min(to, api.latestVersion(false)));
    }

    private GuardedRequest at(int oldest, int newest) {
        return new GuardedRequest(api, oldest, newest, fields, needs);
    }

    private static GuardedRequest row(ApiKeys api, Function<Names, Fields> fields, Need... needs) {
        return new GuardedRequest(api, 0, Short.MAX_VALUE, fields, List.of(needs));
    }

    private static GuardedRequest onCluster(ApiKeys api, AclOperation operation, String template, Object... arguments) {
        return row(api, n -> Fields.fields(template, arguments), cluster(operation));
    }

    private static Fields f(String template, Object... arguments) {
        return Fields.fields(template, arguments);
    }

    private static List<GuardedRequest> ofRecords() {
        return List.of(
                row(
                        ApiKeys.PRODUCE,
                        n -> ProduceScenarios.produce(n.topic, batch("a")).fields(),
                        topic(WRITE)),
                row(
                        ApiKeys.PRODUCE,
                        n -> ProduceScenarios.produce(
                                        n.topic, batch("a").from(999999, 0, 0).flagged(TestBatch.TRANSACTIONAL))
                                .with("transactionalId: ?", n.transaction)
                                .fields(),
                        transaction(WRITE),
                        topic(WRITE)),
                row(ApiKeys.FETCH, n -> FetchScenarios.fetch(n.topic, 0).fields(), topic(READ)),
                row(
                        ApiKeys.LIST_OFFSETS,
                        n -> ListOffsetsScenarios.listOffsets(n.topic, ListOffsetsScenarios.lookup(0, -1))
                                .fields(),
                        topic(DESCRIBE)),
                row(
                        ApiKeys.OFFSET_FOR_LEADER_EPOCH,
                        n -> f("topics: [{topic: ?, partitions: [{partition: 0}]}]", n.topic),
                        topic(DESCRIBE)),
                row(
                        ApiKeys.DELETE_RECORDS,
                        n -> DeleteRecordsScenarios.deleteRecords(n.topic, 0, 0).fields(),
                        topic(DELETE)),
                row(
                        ApiKeys.DESCRIBE_PRODUCERS,
                        n -> f("topics: [{topic: ?, partitionIndexes: [0]}]", n.topic),
                        topic(READ)));
    }

    private static List<GuardedRequest> ofTopics() {
        List<GuardedRequest> rows = new ArrayList<>(List.of(
                row(
                        ApiKeys.METADATA,
                        n -> DiscoveryScenarios.metadata(n.topic.name()).fields(),
                        topic(DESCRIBE)),
                row(
                                ApiKeys.METADATA,
                                n -> f(
                                        "topics: [{name: ?}], allowAutoTopicCreation: false,"
                                                + " includeTopicAuthorizedOperations: true",
                                        n.topic.name()),
                                topic(DESCRIBE))
                        .at(8, Short.MAX_VALUE),
                row(ApiKeys.METADATA, n -> f("topics: [{name: null, topicId: ?}]", n.topic.id()), topic(DESCRIBE))
                        .at(12, Short.MAX_VALUE),
                row(ApiKeys.DESCRIBE_TOPIC_PARTITIONS, n -> f("topics: [{name: ?}]", n.topic.name()), topic(DESCRIBE)),
                row(
                        ApiKeys.CREATE_TOPICS,
                        n -> TopicScenarios.create(TopicScenarios.topic(n.topic.name(), 1))
                                .fields(),
                        topic(CREATE)),
                row(
                        ApiKeys.CREATE_PARTITIONS,
                        n -> TopicScenarios.grow(TopicScenarios.to(n.topic, 1)).fields(),
                        topic(ALTER)),
                row(
                        ApiKeys.DELETE_TOPICS,
                        n -> TopicScenarios.delete(n.script, n.topic.name()).fields(),
                        topic(DELETE)),
                row(
                                ApiKeys.DELETE_TOPICS,
                                n -> f("timeoutMs: 30000, topics: [{topicId: ?}]", n.topic.id()),
                                topic(DELETE))
                        .at(6, Short.MAX_VALUE)));
        for (ApiKeys api :
                List.of(ApiKeys.DESCRIBE_CONFIGS, ApiKeys.ALTER_CONFIGS, ApiKeys.INCREMENTAL_ALTER_CONFIGS)) {
            AclOperation operation = api == ApiKeys.DESCRIBE_CONFIGS ? DESCRIBE_CONFIGS : ALTER_CONFIGS;
            String resource = "resources: [{resourceType: ?, resourceName: ?}]";
            rows.add(row(api, n -> f(resource, 2, n.topic.name()), topic(operation)));
            rows.add(row(api, n -> f(resource, 32, n.group), group(operation)));
            rows.add(onCluster(api, operation, resource, 4, ""));
        }
        return rows;
    }

    private static List<GuardedRequest> ofGroups() {
        String member = "groupId: ?, memberId: 'm', generationId: 1";
        return List.of(
                row(
                        ApiKeys.FIND_COORDINATOR,
                        n -> GroupAdminScenarios.findCoordinator(n.script, n.group)
                                .fields(),
                        group(DESCRIBE)),
                row(
                        ApiKeys.JOIN_GROUP,
                        n -> f(
                                "groupId: ?, memberId: 'm', sessionTimeoutMs: 10000, protocolType: 'consumer',"
                                        + " protocols: [{name: 'p'}]",
                                n.group),
                        group(READ)),
                row(
                        ApiKeys.SYNC_GROUP,
                        n -> f(member + ", protocolType: 'consumer', protocolName: 'p'", n.group),
                        group(READ)),
                row(ApiKeys.HEARTBEAT, n -> f(member, n.group), group(READ)),
                row(ApiKeys.LEAVE_GROUP, n -> f("groupId: ?, memberId: 'm'", n.group), group(READ))
                        .at(0, 2),
                row(ApiKeys.LEAVE_GROUP, n -> f("groupId: ?, members: [{memberId: 'm'}]", n.group), group(READ))
                        .at(3, Short.MAX_VALUE),
                row(
                        ApiKeys.CONSUMER_GROUP_HEARTBEAT,
                        n -> f(
                                "groupId: ?, memberId: 'm', memberEpoch: -1, subscribedTopicNames: [?]",
                                n.group,
                                n.topic.name()),
                        group(READ),
                        topic(DESCRIBE)),
                row(ApiKeys.CONSUMER_GROUP_DESCRIBE, n -> f("groupIds: [?]", n.group), group(DESCRIBE)),
                row(
                        ApiKeys.DESCRIBE_GROUPS,
                        n -> GroupAdminScenarios.describe(n.group).fields(),
                        group(DESCRIBE)),
                row(
                                ApiKeys.DESCRIBE_GROUPS,
                                n -> f("groups: [?], includeAuthorizedOperations: true", n.group),
                                group(DESCRIBE))
                        .at(3, Short.MAX_VALUE),
                row(ApiKeys.LIST_GROUPS, n -> f(""), group(DESCRIBE)),
                row(
                        ApiKeys.OFFSET_COMMIT,
                        n -> OffsetScenarios.commit(n.group, n.topic, OffsetScenarios.offset(0, 0))
                                .fields(),
                        group(READ),
                        topic(READ)),
                row(
                        ApiKeys.OFFSET_FETCH,
                        n -> OffsetScenarios.fetchOffsets(n.script, n.group, n.topic, 0)
                                .fields(),
                        group(DESCRIBE),
                        topic(DESCRIBE)),
                row(
                        ApiKeys.OFFSET_DELETE,
                        n -> OffsetScenarios.delete(n.group, n.topic, 0).fields(),
                        group(DELETE),
                        topic(READ)),
                row(
                        ApiKeys.DELETE_GROUPS,
                        n -> GroupAdminScenarios.delete(n.group).fields(),
                        group(DELETE)));
    }

    private static List<GuardedRequest> ofTransactions() {
        return List.of(
                row(
                                ApiKeys.FIND_COORDINATOR,
                                n -> TransactionScenarios.findCoordinator(n.script, n.transaction)
                                        .fields(),
                                transaction(DESCRIBE))
                        .at(1, Short.MAX_VALUE),
                row(
                        ApiKeys.INIT_PRODUCER_ID,
                        n -> f("transactionalId: ?, transactionTimeoutMs: -1", n.transaction),
                        transaction(WRITE)),
                row(ApiKeys.INIT_PRODUCER_ID, n -> f("transactionalId: null"), cluster(AclOperation.IDEMPOTENT_WRITE)),
                row(
                                ApiKeys.ADD_PARTITIONS_TO_TXN,
                                n -> f(
                                        "v3AndBelowTransactionalId: ?, v3AndBelowProducerId: 999999,"
                                                + " v3AndBelowTopics: [{topic: ?, partitions: [0]}]",
                                        n.transaction,
                                        n.topic),
                                transaction(WRITE),
                                topic(WRITE))
                        .at(0, 3),
                row(
                                ApiKeys.ADD_PARTITIONS_TO_TXN,
                                n -> f(
                                        "transactions: [{" + PRODUCER + ", topics: [{topic: ?, partitions: [0]}]}]",
                                        n.transaction,
                                        n.topic),
                                cluster(CLUSTER_ACTION))
                        .at(4, Short.MAX_VALUE),
                row(
                        ApiKeys.ADD_OFFSETS_TO_TXN,
                        n -> f(PRODUCER + ", groupId: ?", n.transaction, n.group),
                        transaction(WRITE),
                        group(READ)),
                row(
                        ApiKeys.TXN_OFFSET_COMMIT,
                        n -> f(
                                PRODUCER + ", groupId: ?, topics: [{topic: ?, partitions: [{partitionIndex: 0}]}]",
                                n.transaction,
                                n.group,
                                n.topic),
                        transaction(WRITE),
                        group(READ),
                        topic(READ)),
                row(ApiKeys.END_TXN, n -> f(PRODUCER, n.transaction), transaction(WRITE)),
                row(
                        ApiKeys.DESCRIBE_TRANSACTIONS,
                        n -> f("transactionalIds: [?]", n.transaction),
                        transaction(DESCRIBE)),
                row(ApiKeys.LIST_TRANSACTIONS, n -> f(""), transaction(DESCRIBE)),
                row(
                        ApiKeys.WRITE_TXN_MARKERS,
                        n -> f("markers: [{producerId: 999999, topics: [{topic: ?, partitionIndexes: [0]}]}]", n.topic),
                        cluster(ALTER)));
    }

    private static List<GuardedRequest> ofTheCluster() {
        String nobody = "User:nobody";
        return List.of(
                onCluster(
                        ApiKeys.DESCRIBE_QUORUM,
                        DESCRIBE,
                        "topics: [{topicName: '__cluster_metadata', partitions: [{partitionIndex: 0}]}]"),
                onCluster(ApiKeys.DESCRIBE_LOG_DIRS, DESCRIBE, "topics: null"),
                onCluster(ApiKeys.LIST_PARTITION_REASSIGNMENTS, DESCRIBE, ""),
                onCluster(ApiKeys.LIST_CONFIG_RESOURCES, DESCRIBE_CONFIGS, ""),
                row(
                        ApiKeys.ELECT_LEADERS,
                        n -> f("topicPartitions: [{topic: ?, partitions: [0]}]", n.topic),
                        cluster(ALTER)),
                row(
                        ApiKeys.ALTER_PARTITION_REASSIGNMENTS,
                        n -> f("topics: [{topic: ?, partitions: [{partitionIndex: 0}]}]", n.topic),
                        cluster(ALTER)),
                onCluster(ApiKeys.UNREGISTER_BROKER, ALTER, "brokerId: 99"),
                onCluster(
                        ApiKeys.CREATE_ACLS,
                        ALTER,
                        "creations: [?]",
                        topic(READ).acl("nobody", "t")),
                row(ApiKeys.DESCRIBE_ACLS, n -> AclScenarios.filter(nobody), cluster(DESCRIBE)),
                onCluster(ApiKeys.DELETE_ACLS, ALTER, "filters: [?]", AclScenarios.filter(nobody)),
                onCluster(ApiKeys.DESCRIBE_USER_SCRAM_CREDENTIALS, DESCRIBE, "users: [{name: 'nobody'}]"),
                onCluster(ApiKeys.ALTER_USER_SCRAM_CREDENTIALS, ALTER, "deletions: [{name: 'nobody', mechanism: 1}]"),
                onCluster(ApiKeys.DESCRIBE_CLIENT_QUOTAS, DESCRIBE_CONFIGS, ""),
                onCluster(
                        ApiKeys.ALTER_CLIENT_QUOTAS,
                        ALTER_CONFIGS,
                        "entries: [{entity: [{entityType: 'user', entityName: 'nobody'}],"
                                + " ops: [{key: 'producer_byte_rate', remove: true}]}]"));
    }
}
