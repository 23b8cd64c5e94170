package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.IntendedDifference.Excuse.excuse;
import static dev.headrace.systemtests.differential.Transcript.ABSENT;
import static org.apache.kafka.common.protocol.ApiKeys.ALTER_CLIENT_QUOTAS;
import static org.apache.kafka.common.protocol.ApiKeys.ALTER_USER_SCRAM_CREDENTIALS;
import static org.apache.kafka.common.protocol.ApiKeys.API_VERSIONS;
import static org.apache.kafka.common.protocol.ApiKeys.CONSUMER_GROUP_HEARTBEAT;
import static org.apache.kafka.common.protocol.ApiKeys.CREATE_PARTITIONS;
import static org.apache.kafka.common.protocol.ApiKeys.CREATE_TOPICS;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_QUORUM;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_TOPIC_PARTITIONS;
import static org.apache.kafka.common.protocol.ApiKeys.END_TXN;
import static org.apache.kafka.common.protocol.ApiKeys.FETCH;
import static org.apache.kafka.common.protocol.ApiKeys.INCREMENTAL_ALTER_CONFIGS;
import static org.apache.kafka.common.protocol.ApiKeys.INIT_PRODUCER_ID;
import static org.apache.kafka.common.protocol.ApiKeys.LIST_CONFIG_RESOURCES;
import static org.apache.kafka.common.protocol.ApiKeys.LIST_OFFSETS;
import static org.apache.kafka.common.protocol.ApiKeys.METADATA;
import static org.apache.kafka.common.protocol.ApiKeys.OFFSET_COMMIT;
import static org.apache.kafka.common.protocol.ApiKeys.PRODUCE;
import static org.apache.kafka.common.protocol.ApiKeys.SASL_HANDSHAKE;
import static org.apache.kafka.common.protocol.ApiKeys.WRITE_TXN_MARKERS;

import java.util.List;

/**
 * Every way in which Headrace may depart from Kafka, in the words and order of docs/compatibility.md. An excuse names
 * the API, the step, the field, Kafka's value and Headrace's.
 */
final class IntendedDifferences {
    private static final String UNHANDLED = "UNKNOWN_SERVER_ERROR";
    private static final String BATCH_AFTER = "BadBatch.framing: (bytes|half a batch) after the batch";
    private static final String SIXTH_LAST = "Idempotence.sequences: duplicate of the sixth last";
    private static final String OUT_OF_ORDER = "OUT_OF_ORDER_SEQUENCE_NUMBER";
    private static final String NEGATIVE_LIMIT = "Fetch.limits: negative * limit";
    private static final String MISSED_REPLY = "ServerAssigned.epochs: previous, with (its own|none)";
    private static final String REPEATED_JOIN = "ServerAssigned.staticMembers: a repeats its join";
    private static final String ANY_VERSIONS = "Discovery.(apiVersions|expectedBroker): *";
    private static final String WITHOUT_BROKER_SETTING =
            "(file.delete.delay.ms|local.retention.*|max.decompressed.message.bytes|preallocate|remote.copy.lag.*|segment.index.bytes)";

    static final List<IntendedDifference> ALL = List.of(
            new IntendedDifference(
                    "ApiVersions leaves out the absent APIs and lists one feature, `transaction.version`, which is always 2.",
                    "It lists exactly what works. Kafka's other feature levels switch its own metadata formats and the absent APIs.",
                    excuse(API_VERSIONS, ANY_VERSIONS, "apiKeys[*].*", "*", ABSENT),
                    excuse(
                            API_VERSIONS,
                            ANY_VERSIONS,
                            "(supported|finalized)Features[(eligible|group|kraft|metadata|share|streams)*",
                            "*",
                            ABSENT),
                    excuse(
                            API_VERSIONS,
                            ANY_VERSIONS,
                            "supportedFeatures[transaction.version].*",
                            "(0|" + ABSENT + ")",
                            "(2|transaction.version)")),
            new IntendedDifference(
                    "AlterUserScramCredentials may change both mechanisms of one user in a request.",
                    "A new password then replaces the old for both or for neither. Kafka answers `DUPLICATE_RESOURCE`.",
                    excuse(
                            ALTER_USER_SCRAM_CREDENTIALS,
                            "Login.credentials: both mechanisms",
                            "results[*].error(Code|Message)",
                            "(DUPLICATE_RESOURCE|<text>)",
                            "(NONE|<no text>)")),
            new IntendedDifference(
                    "An empty salt, a salted password of the wrong size, or the name `ANONYMOUS` or `*` gets `UNACCEPTABLE_CREDENTIAL`.",
                    "Nobody could log in with the first two, and the names stand for others in ACLs.",
                    excuse(
                            ALTER_USER_SCRAM_CREDENTIALS,
                            "Login.credentials: unusable *",
                            "results[*].error(Code|Message)",
                            "(NONE|<no text>)",
                            "(UNACCEPTABLE_CREDENTIAL|<text>)")),
            new IntendedDifference(
                    "Once there are users, a new connection may log in on any listener.",
                    "Clients can [change over](logins.md#closing-an-open-cluster) before logins are required. Kafka answers `ILLEGAL_SASL_STATE` on a listener without SASL.",
                    excuse(
                            SASL_HANDSHAKE,
                            "Login.withoutSasl: on a new connection",
                            "(errorCode|mechanisms)",
                            "*",
                            "(NONE|*PLAIN*)")),
            new IntendedDifference(
                    "DescribeQuorum gives each voter's directory id.",
                    "A voter is its data directory. Kafka gives none when `controller.quorum.voters` fixes its voters.",
                    excuse(
                            DESCRIBE_QUORUM,
                            "Discovery.quorum: the metadata log",
                            "*.replicaDirectoryId",
                            "AAAAAAAAAAAAAAAAAAAAAA",
                            "*")),
            new IntendedDifference(
                    "InitProducerId for an id with an open transaction waits for its abort, and succeeds.",
                    "Kafka answers `CONCURRENT_TRANSACTIONS`, and the client backs off and asks again.",
                    excuse(
                            INIT_PRODUCER_ID,
                            "Transaction.takingOverAnOpenTransaction: at once",
                            "(errorCode|producerId|producerEpoch)",
                            "(CONCURRENT_TRANSACTIONS|-1)",
                            "(NONE|<producer 1>|2)")),
            new IntendedDifference(
                    "An EndTxn below version 5, on a connection that the open transaction has not used, gets `CONCURRENT_TRANSACTIONS` once.",
                    "It [may be a late one](transactions.md#the-two-protocols), with which Kafka ends the producer's next transaction.",
                    excuse(
                            END_TXN,
                            "Transaction.endingOnAnotherConnection: first try",
                            "errorCode",
                            "NONE",
                            "CONCURRENT_TRANSACTIONS")),
            new IntendedDifference(
                    "After an abort in the same epoch, Produce below version 12 gets `NOT_ENOUGH_REPLICAS` until a batch is sent again on that connection.",
                    "It [may be a late one](transactions.md#the-two-protocols), which Kafka stores in the producer's next transaction.",
                    excuse(
                            PRODUCE,
                            "TransactionalRecord.producingAfterAnAbort: first try",
                            "*.errorCode",
                            "NONE",
                            "NOT_ENOUGH_REPLICAS"),
                    excuse(PRODUCE, "TransactionalRecord.producingAfterAnAbort: first try", "*.baseOffset", "2", "-1")),
            new IntendedDifference(
                    "A repeated commit succeeds also after another producer has taken the id.",
                    "An error means that a transaction did not commit. Kafka answers `PRODUCER_FENCED`, though it did.",
                    excuse(
                            END_TXN,
                            "Transaction.endingAfterBeingReplaced: commit repeated",
                            "errorCode",
                            "PRODUCER_FENCED",
                            "NONE"),
                    excuse(
                            END_TXN,
                            "Transaction.endingAfterBeingReplaced: commit repeated",
                            "producer(Id|Epoch)",
                            "-1",
                            "(<producer 1>|32767)")),
            new IntendedDifference(
                    "A commit of an aborted transaction gets `PRODUCER_FENCED` from EndTxn version 5 too.",
                    "That is how applications know a transaction that ran out of time. Kafka answers so up to version 4, and then `INVALID_TXN_STATE`.",
                    excuse(
                            END_TXN,
                            "Transaction.(runningOutOfTime: commit|ending: abort contradicted)",
                            "errorCode",
                            "INVALID_TXN_STATE",
                            "PRODUCER_FENCED")),
            new IntendedDifference(
                    "WriteTxnMarkers only aborts, and only for a producer and epoch that the partition has. The marker bears the coordinator epoch of the producer's last one, or -1.",
                    "It is there for an operator with a hung transaction, who must not fence its coordinator. Coordinators send their markers over the peer port.",
                    excuse(
                            WRITE_TXN_MARKERS,
                            "TransactionalRecord.abortingByHand: (unknown producer|later epoch|commit)",
                            "*.errorCode",
                            "NONE",
                            "INVALID_(TXN_STATE|PRODUCER_EPOCH|REQUEST)"),
                    excuse(
                            FETCH,
                            "TransactionalRecord.abortingByHand: log",
                            "*.batches[1].records[0].value",
                            "\0".repeat(6),
                            "\0\0" + "ÿ".repeat(4))),
            new IntendedDifference(
                    "Only topics, brokers and groups have settings, and groups only those of [server-assigned groups](settings.md#group-settings). Loggers and client metrics get `INVALID_REQUEST` and are not listed.",
                    "What those settings control is absent, and a setting is never accepted and ignored.",
                    excuse(
                            DESCRIBE_CONFIGS,
                            "Config.otherResources: (logger|client metrics)",
                            "*.errorCode",
                            "NONE",
                            "INVALID_REQUEST"),
                    excuse(
                            LIST_CONFIG_RESOURCES,
                            "Config.resources: default types",
                            "configResources[1].resourceName",
                            "1 & 1",
                            "1"),
                    excuse(
                            LIST_CONFIG_RESOURCES,
                            "Config.resources: default types",
                            "configResources[1].resourceType",
                            "(8 & 4|4 & 8)",
                            "4")),
            new IntendedDifference(
                    "Topics have six more settings: `durability`, `placement.racks`, `placement.keep.manual`, `accept.writes`, `accept.reads` and `view.tag.header`.",
                    "They choose whether records are synced to disk before they are acknowledged, [where replicas go](balancing.md), whether a topic may be written and read, and where [views](views.md) find its tags.",
                    excuse(DESCRIBE_CONFIGS, "Config.topicSettings: *", "*.configs[durability].*", ABSENT, "*"),
                    excuse(
                            DESCRIBE_CONFIGS,
                            "Config.topicSettings: *",
                            "*.configs[(placement|accept|view).*].*",
                            ABSENT,
                            "*"),
                    excuse(CREATE_TOPICS, "Topic.*", "*.configs[durability].*", ABSENT, "*"),
                    excuse(CREATE_TOPICS, "Topic.*", "*.configs[(placement|accept|view).*].*", ABSENT, "*")),
            new IntendedDifference(
                    "Brokers have [their own list of settings](settings.md), and some that Kafka reads only at start, such as `auto.create.topics.enable`, can be changed.",
                    "Cluster-wide settings are kept in the cluster's metadata, not in each node's file.",
                    excuse(
                            DESCRIBE_CONFIGS,
                            "Config.brokerSettings: some",
                            "*.configs[auto.create.topics.enable].readOnly",
                            "true",
                            "false"),
                    excuse(
                            DESCRIBE_CONFIGS,
                            "Config.topicSettings: synonyms",
                            "*.configs[" + WITHOUT_BROKER_SETTING + "].synonyms[0].*",
                            "*",
                            ABSENT)),
            new IntendedDifference(
                    "`min.insync.replicas` has no cluster-wide value until one is set.",
                    "Its default is half of a topic's replicas, rounded up. Kafka sets it to 1 for the cluster when it forms.",
                    excuse(CREATE_TOPICS, "Topic.*", "*.configs[min.insync.replicas].configSource", "3", "5"),
                    excuse(
                            DESCRIBE_CONFIGS,
                            "Config.topicSettings: *",
                            "*.configs[min.insync.replicas].(configSource|synonyms[0].source)",
                            "3",
                            "5"),
                    excuse(
                            DESCRIBE_CONFIGS,
                            "Config.topicSettings: synonyms",
                            "*.configs[min.insync.replicas].synonyms[1].*",
                            "*",
                            ABSENT)),
            new IntendedDifference(
                    "Settings that would be ignored are refused: unknown ones for brokers, values for a single broker, and any but the default for unclean elections and replica throttles.",
                    "A setting is honoured or refused.",
                    excuse(
                            INCREMENTAL_ALTER_CONFIGS,
                            "Config.settingsThatCannotBeHonoured: *",
                            "*.errorCode",
                            "NONE",
                            "INVALID_(CONFIG|REQUEST)")),
            new IntendedDifference(
                    "Quotas on request time, on changes to topics and on new connections get `INVALID_REQUEST`.",
                    "Only [byte rates](quotas.md) are enforced, and a setting is honoured or refused.",
                    excuse(ALTER_CLIENT_QUOTAS, "Quota.notEnforced: *", "*.errorCode", "NONE", "INVALID_REQUEST")),
            new IntendedDifference(
                    "Kafka's internal topics cannot be created or given more partitions by a client.",
                    "A coordinator finds its state by the number of partitions, so a change would lose it.",
                    excuse(CREATE_TOPICS, "Topic.internalTopics: create __*", "*.errorCode", "NONE", "INVALID_REQUEST"),
                    excuse(CREATE_PARTITIONS, "Topic.internalTopics: grow", "*.errorCode", "NONE", "INVALID_REQUEST")),
            new IntendedDifference(
                    "The Metadata request that creates a topic automatically also describes it.",
                    "A topic is usable when its creation returns. Kafka answers `UNKNOWN_TOPIC_OR_PARTITION` until a later request.",
                    excuse(
                            METADATA,
                            "Discovery.automaticCreation: first request",
                            "topics[*-new].errorCode",
                            "UNKNOWN_TOPIC_OR_PARTITION",
                            "NONE"),
                    excuse(
                            METADATA,
                            "Discovery.automaticCreation: first request",
                            "topics[*-new].topicId",
                            "<no id>",
                            "<id 1 of *>"),
                    excuse(
                            METADATA,
                            "Discovery.automaticCreation: first request",
                            "topics[*-new].partitions[0].*",
                            ABSENT,
                            "*")),
            new IntendedDifference(
                    "`__consumer_offsets` exists from the start, with leader epoch 1.",
                    "It is made when the cluster forms, and each start of a node begins a new epoch. Kafka makes it on first use.",
                    excuse(METADATA, "Discovery.topicsByName: *", "topics[__consumer_offsets].*.leaderEpoch", "0", "1"),
                    excuse(
                            DESCRIBE_TOPIC_PARTITIONS,
                            "Discovery.pagesOfPartitions: (all|internal)",
                            "topics[0].*.leaderEpoch",
                            "0",
                            "1")),
            new IntendedDifference(
                    "Members of a server-assigned group are told to heartbeat every second, and every 100 ms while partitions change hands.",
                    "A member hears of a change only by its heartbeat. Kafka's interval is always 5 s.",
                    excuse(CONSUMER_GROUP_HEARTBEAT, "*", "heartbeatIntervalMs", "5000", "(100|1000)")),
            new IntendedDifference(
                    "A heartbeat with the member's previous epoch is answered with its assignment.",
                    "The member has missed the reply that held it. Kafka repeats it only if the request has every field.",
                    excuse(CONSUMER_GROUP_HEARTBEAT, MISSED_REPLY, "assignment", "<null>", ABSENT),
                    excuse(CONSUMER_GROUP_HEARTBEAT, MISSED_REPLY, "assignment.*", ABSENT, "*")),
            new IntendedDifference(
                    "A static member of a server-assigned group may repeat its join under the same member id.",
                    "It may have missed the reply. Kafka answers `UNRELEASED_INSTANCE_ID`, which stops the client.",
                    excuse(CONSUMER_GROUP_HEARTBEAT, REPEATED_JOIN, "errorCode", "UNRELEASED_INSTANCE_ID", "NONE"),
                    excuse(
                            CONSUMER_GROUP_HEARTBEAT,
                            REPEATED_JOIN,
                            "(errorMessage|member*|heartbeatIntervalMs|assignment*)",
                            "*",
                            "*")),
            new IntendedDifference(
                    "A group's epoch also rises when a member changes its rack, or joins with no topics.",
                    "The assignors take racks into account, and every member counts toward a group's least number of members.",
                    excuse(CONSUMER_GROUP_HEARTBEAT, "ServerAssigned.*: a changes its rack", "memberEpoch", "6", "7"),
                    excuse(
                            CONSUMER_GROUP_HEARTBEAT,
                            "ServerAssigned.*: b joins with no topics",
                            "memberEpoch",
                            "1",
                            "2")),
            new IntendedDifference(
                    "A ConsumerGroupHeartbeat of a former member to a group that is now classic gets `UNKNOWN_MEMBER_ID`.",
                    "The member then joins again. Kafka answers `GROUP_ID_NOT_FOUND`, which stops the client for good.",
                    excuse(
                            CONSUMER_GROUP_HEARTBEAT,
                            "GroupKind.emptyGroupChangesKind: heartbeats in it",
                            "errorCode",
                            "GROUP_ID_NOT_FOUND",
                            "UNKNOWN_MEMBER_ID")),
            new IntendedDifference(
                    "An OffsetCommit that names a deleted topic by its id gets `UNKNOWN_TOPIC_OR_PARTITION`.",
                    "Kafka answers `UNKNOWN_TOPIC_ID`, which a Java 4.4 member of a server-assigned group retries until `max.poll.interval.ms` before it gives up any partition.",
                    excuse(
                            OFFSET_COMMIT,
                            "Offset.offsetsGoWithTheirTopic: commit",
                            "*.errorCode",
                            "UNKNOWN_TOPIC_ID",
                            "UNKNOWN_TOPIC_OR_PARTITION")),
            new IntendedDifference(
                    "A Fetch reply holds whole batches only.",
                    "Kafka fills the byte limit with the first bytes of the next batch, which every client has to discard.",
                    excuse(FETCH, "Fetch.limits: *", "*.bytesOfPartialBatch", "20", "0")),
            new IntendedDifference(
                    "A retry of a stored batch succeeds however many batches have followed it: with its offset, or with `DUPLICATE_SEQUENCE_NUMBER` where [that is forgotten](replication.md#retries).",
                    "Kafka knows a producer's last five batches and answers `OUT_OF_ORDER_SEQUENCE_NUMBER` for older ones, after which the Java client fails the send or stores its records twice.",
                    excuse(PRODUCE, SIXTH_LAST, "*.errorCode", OUT_OF_ORDER, "NONE"),
                    excuse(PRODUCE, SIXTH_LAST, "*.(baseOffset|logAppendTimeMs)", "-1", "*"),
                    excuse(
                            PRODUCE,
                            "Idempotence.sequences: duplicate of the eleventh last",
                            "*.errorCode",
                            OUT_OF_ORDER,
                            "DUPLICATE_SEQUENCE_NUMBER")),
            new IntendedDifference(
                    "A batch followed by part of another gets `INVALID_RECORD`.",
                    "Kafka drops the rest and acknowledges the request, which loses records in silence.",
                    excuse(PRODUCE, BATCH_AFTER, "*.errorCode", "NONE", "INVALID_RECORD"),
                    excuse(PRODUCE, BATCH_AFTER, "*.(baseOffset|logStartOffset)", "*", "-1")),
            new IntendedDifference(
                    "A Produce request that names a partition twice stores and answers both batches.",
                    "Kafka drops the first batch and reports success for the partition.",
                    excuse(
                            PRODUCE,
                            "Produce.destinations: one partition twice",
                            "*.partitionResponses[1].*",
                            "*",
                            "* & *")),
            new IntendedDifference(
                    "Records that are numbered out of step within their batch are numbered again.",
                    "Kafka fails on such a batch if it is compressed, and otherwise stores offsets that lie outside the batch.",
                    excuse(FETCH, "BadBatch.offsetsOutOfStep: stored", "*.records[1].offset", "5", "1"),
                    excuse(PRODUCE, "BadBatch.offsetsOutOfStep: gzip", "*.errorCode", UNHANDLED, "NONE"),
                    excuse(PRODUCE, "BadBatch.offsetsOutOfStep: gzip", "*.baseOffset", "-1", "2")),
            new IntendedDifference(
                    "A batch that cannot be decompressed or names no known codec gets `INVALID_RECORD`. One shorter than its header gets `CORRUPT_MESSAGE`.",
                    "Kafka does not handle the exception, and answers `UNKNOWN_SERVER_ERROR`.",
                    excuse(
                            PRODUCE,
                            "BadBatch.contents: (not really *|* cut short)",
                            "*.errorCode",
                            UNHANDLED,
                            "INVALID_RECORD"),
                    excuse(PRODUCE, "BadBatch.headers: unknown codec", "*.errorCode", UNHANDLED, "INVALID_RECORD"),
                    excuse(PRODUCE, "BadBatch.headers: unknown codec", "*.logStartOffset", "0", "-1"),
                    excuse(
                            PRODUCE,
                            "BadBatch.framing: length below a header",
                            "*.errorCode",
                            UNHANDLED,
                            "CORRUPT_MESSAGE")),
            new IntendedDifference(
                    "A negative byte limit in a Fetch counts as 0.",
                    "Kafka does not handle the exception, and answers `UNKNOWN_SERVER_ERROR`.",
                    excuse(FETCH, NEGATIVE_LIMIT, "*.errorCode", UNHANDLED, "NONE"),
                    excuse(FETCH, NEGATIVE_LIMIT, "*.(highWatermark|lastStableOffset|logStartOffset)", "-1", "(0|3)"),
                    excuse(FETCH, NEGATIVE_LIMIT, "*.batches[0].*", ABSENT, "*")),
            new IntendedDifference(
                    "An unknown isolation level, an unknown operation on a setting, or a topic with neither name nor id gets `INVALID_REQUEST`.",
                    "Kafka does not handle the exception, and answers `UNKNOWN_SERVER_ERROR`.",
                    excuse(FETCH, "Fetch.offsets: unknown isolation level", "*errorCode", UNHANDLED, "INVALID_REQUEST"),
                    excuse(
                            LIST_OFFSETS,
                            "ListOffsets.refusals: unknown isolation level",
                            "*.errorCode",
                            UNHANDLED,
                            "INVALID_REQUEST"),
                    excuse(
                            INCREMENTAL_ALTER_CONFIGS,
                            "Config.changingSettings: unknown operation",
                            "*.errorCode",
                            UNHANDLED,
                            "INVALID_REQUEST"),
                    excuse(METADATA, "Discovery.topicsById: neither", "*errorCode", UNHANDLED, "INVALID_REQUEST")));

    private IntendedDifferences() {}
}
