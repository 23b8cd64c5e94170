package dev.headrace.cluster.settings;

import static dev.headrace.cluster.settings.Setting.ofBoolean;
import static dev.headrace.cluster.settings.Setting.ofInt;
import static dev.headrace.cluster.settings.Setting.ofLong;

import dev.headrace.cluster.settings.Setting.Effect;
import dev.headrace.protocol.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.replica.RackAwareReplicaSelector;

/** The settings that hold for the whole cluster, the defaults for topics among them. */
public final class ClusterSettings {
    private static final int MAX_INT = Integer.MAX_VALUE;

    private static final List<Setting<?>> DECLARED = new ArrayList<>();

    public static final Setting<Integer> NUM_PARTITIONS = declare(
            ofInt("num.partitions", 1, 1, 10_000, "The partitions of a topic that is created without a number."));

    public static final Setting<Integer> DEFAULT_REPLICATION_FACTOR = declare(
            ofInt(
                    "default.replication.factor",
                    3,
                    1,
                    Short.MAX_VALUE,
                    "The replicas of a topic that is created without a replication factor, or one on each node while there are fewer nodes."));

    public static final Setting<Integer> MAX_PARTITIONS = declare(ofInt(
            "max.partitions",
            100_000,
            1,
            1_000_000,
            "The most partitions in the cluster, over all topics. A request that would exceed it is refused."));

    public static final Setting<Boolean> AUTO_CREATE_TOPICS_ENABLE = declare(ofBoolean(
            "auto.create.topics.enable",
            true,
            "Whether a client that asks about a missing topic may have it created."));

    public static final Setting<Boolean> DELETE_TOPIC_ENABLE =
            declare(ofBoolean("delete.topic.enable", true, "Whether topics can be deleted."));

    public static final Setting<String> SUPER_USERS = declare(Setting.ofString(
                    "super.users",
                    "",
                    "Those besides `User:admin` who have every right, whatever the ACLs say. Only a super user can change it.")
            .allowing(
                    text -> text.isEmpty()
                            || Stream.of(text.split(";", -1))
                                    .allMatch(each -> each.strip().startsWith("User:")
                                            && !each.strip().endsWith(":*")),
                    "principals such as User:ada, with semicolons between"));

    public static final Setting<Long> REPLICA_LAG_TIME_MAX_MS = declare(ofLong(
            "replica.lag.time.max.ms",
            10_000,
            100,
            Long.MAX_VALUE,
            "How long a follower may stay behind its leader before it leaves the in-sync set."));

    public static final Setting<Long> REPLICA_CATCH_UP_BYTES_PER_SECOND = declare(ofLong(
            "replica.catch.up.bytes.per.second",
            100L << 20,
            1024,
            Long.MAX_VALUE,
            "The rate at which one node sends older records to replicas that are catching up."));

    public static final Setting<String> REPLICA_SELECTOR_CLASS = declare(Setting.ofChoice(
                    "replica.selector.class",
                    RackAwareReplicaSelector.class.getName(),
                    List.of(),
                    "By default a consumer that sets client.rack reads from an in-sync replica in that rack. If empty, all read from the leader.")
            .allowing(
                    name -> name.isEmpty() || name.equals(RackAwareReplicaSelector.class.getName()),
                    "the default, or empty"));

    public static final Setting<Integer> BROKER_SESSION_TIMEOUT_MS = declare(
            ofInt(
                    "broker.session.timeout.ms",
                    2000,
                    500,
                    MAX_INT,
                    "How long a node may be silent before it counts as dead. One that refuses connections counts as dead at once."));

    public static final Setting<Long> NODE_HEAL_AFTER_MS = declare(ofLong(
            "node.heal.after.ms",
            600_000,
            -1,
            Long.MAX_VALUE,
            "How long a node is dead before its replicas are rebuilt elsewhere; -1 for only on request."));

    public static final Setting<Integer> NODE_SELF_DRAIN_MAX = declare(ofInt(
            "node.self.drain.max",
            1,
            0,
            MAX_INT,
            "The most nodes that may have drained themselves because of disk errors."));

    public static final Setting<Boolean> AUTO_LEADER_REBALANCE_ENABLE = declare(ofBoolean(
            "auto.leader.rebalance.enable",
            true,
            "Whether leadership returns by itself to a partition's first replica once that is in sync."));

    public static final Setting<Boolean> BALANCE_PAUSED = declare(
            ofBoolean(
                    "balance.paused",
                    false,
                    "Whether the balancer starts no moves for evenness or racks. It still repairs partitions and empties nodes."));

    public static final Setting<Integer> BALANCE_MOVES_PER_NODE = declare(
            ofInt(
                    "balance.moves.per.node",
                    4,
                    1,
                    1000,
                    "How many partitions a node sends or receives at a time in automatic moves; 16 times as many of those under 1 MiB."));

    public static final Setting<Integer> BALANCE_MOVES_MAX = declare(ofInt(
            "balance.moves.max",
            50,
            1,
            10_000,
            "How many automatic moves the cluster makes at a time; 16 times as many of partitions under 1 MiB."));

    public static final Setting<Integer> BALANCE_DISK_HEADROOM_PERCENT = declare(ofInt(
            "balance.disk.headroom.percent",
            15,
            0,
            90,
            "The part of a node's space, which is its replicas plus what is free, that automatic moves leave free."));

    public static final Setting<Integer> BALANCE_DISK_GAP_PERCENT = declare(
            ofInt(
                    "balance.disk.gap.percent",
                    10,
                    1,
                    100,
                    "By how many percentage points one node's space must be fuller than another's for them to exchange replicas."));

    public static final Setting<Integer> PRODUCER_ID_EXPIRATION_MS = declare(ofInt(
            "producer.id.expiration.ms",
            86_400_000,
            1,
            MAX_INT,
            "How long a partition remembers an idempotent producer that has appended nothing."));

    public static final Setting<Integer> OFFSETS_TOPIC_NUM_PARTITIONS = declare(ofInt(
                    "offsets.topic.num.partitions",
                    16,
                    1,
                    1000,
                    "The partitions of the internal topic that holds groups and their offsets.")
            .withEffect(Effect.FIXED_AT_FORMING));

    public static final Setting<Integer> OFFSETS_RETENTION_MINUTES = declare(ofInt(
            "offsets.retention.minutes",
            7 * 24 * 60,
            1,
            MAX_INT,
            "How long committed offsets are kept once no member of their group uses them."));

    public static final Setting<Long> OFFSETS_RETENTION_CHECK_INTERVAL_MS = declare(ofLong(
            "offsets.retention.check.interval.ms",
            600_000,
            1,
            Long.MAX_VALUE,
            "How often expired offsets are looked for."));

    public static final Setting<Integer> OFFSET_METADATA_MAX_BYTES = declare(ofInt(
            "offset.metadata.max.bytes",
            4096,
            0,
            Short.MAX_VALUE,
            "The size of the longest text that may go with a committed offset."));

    public static final Setting<Integer> GROUP_MIN_SESSION_TIMEOUT_MS = declare(ofInt(
            "group.min.session.timeout.ms",
            6000,
            1,
            MAX_INT,
            "The shortest session timeout that a group member may ask for."));

    public static final Setting<Integer> GROUP_MAX_SESSION_TIMEOUT_MS = declare(ofInt(
            "group.max.session.timeout.ms",
            1_800_000,
            1,
            MAX_INT,
            "The longest session timeout that a group member may ask for."));

    public static final Setting<Integer> GROUP_INITIAL_REBALANCE_DELAY_MS = declare(ofInt(
            "group.initial.rebalance.delay.ms",
            100,
            0,
            MAX_INT,
            "How long the first rebalance of an empty group waits for a further member."));

    public static final Setting<Integer> GROUP_MAX_SIZE =
            declare(ofInt("group.max.size", MAX_INT, 1, MAX_INT, "The most members in one classic group."));

    public static final Setting<List<String>> LOGGING_LEVELS = declare(
            Setting.ofList(
                            "logging.levels",
                            List.of(),
                            List.of(),
                            "Log levels that override those that each node was started with. A level alone is for Headrace's own loggers.")
                    .allowing(
                            entries -> entries.size() <= 64 && entries.stream().allMatch(ClusterSettings::isLogLevel),
                            "at most 64 of LEVEL or LOGGER=LEVEL, separated by commas, where LEVEL is off, error, warn, info, debug or trace"));

    public static final Setting<Boolean> LOGGING_CONNECTION_TRACES = declare(
            ofBoolean(
                    "logging.connection.traces",
                    false,
                    "Whether connections that break or cannot be opened are logged with stack traces, at most one a second of each kind."));

    public static final Setting<Integer> LOGGING_REPORT_INTERVAL_MS = declare(ofInt(
                    "logging.report.interval.ms",
                    0,
                    0,
                    MAX_INT,
                    "How often each node writes its report to its log; 0 for never.")
            .allowing(ms -> ms == 0 || ms >= 1000, "0, or at least 1000"));

    static {
        ConsumerGroupSettings.all().forEach(ClusterSettings::declare);
        TransactionSettings.all().forEach(ClusterSettings::declare);
        for (Setting<?> topicSetting : TopicSettings.CATALOGUE.all()) {
            declareFallbacksOf(topicSetting);
        }
    }

    public static final Catalogue CATALOGUE = new Catalogue("cluster setting", DECLARED);

    private ClusterSettings() {}

    /** A whole set of cluster-wide values as they are stored, or a {@link Refusal} that names the first mistake. */
    public static SortedMap<String, String> validate(Map<String, String> values) {
        SortedMap<String, String> normalized = CATALOGUE.normalize(values);
        checkTogether(Settings.ofCluster(normalized));
        return normalized;
    }

    /** Throws a {@link Refusal} if settings that are each valid contradict one another. */
    public static void checkTogether(Settings settings) {
        TopicSettings.checkTogether(settings.forTopic(Map.of(), 1));
        ConsumerGroupSettings.checkTogether(settings);
        int minMs = settings.get(GROUP_MIN_SESSION_TIMEOUT_MS);
        int maxMs = settings.get(GROUP_MAX_SESSION_TIMEOUT_MS);
        if (minMs > maxMs) {
            throw new Refusal(
                    Errors.INVALID_CONFIG,
                    "group.min.session.timeout.ms (" + minMs + ") must not be more than group.max.session.timeout.ms ("
                            + maxMs + ")");
        }
    }

    private static boolean isLogLevel(String entry) {
        return entry.matches("([\\w.$]{1,200}=)?(?i:off|error|warn|info|debug|trace)");
    }

    private static void declareFallbacksOf(Setting<?> setting) {
        for (Setting.Fallback fallback : setting.fallbacks()) {
            declareFallbacksOf(declare(fallback.setting()));
        }
    }

    private static <T> Setting<T> declare(Setting<T> setting) {
        DECLARED.add(setting);
        return setting;
    }
}
