package dev.headrace.cluster.settings;

import static dev.headrace.cluster.settings.Setting.ofBoolean;
import static dev.headrace.cluster.settings.Setting.ofChoice;
import static dev.headrace.cluster.settings.Setting.ofDouble;
import static dev.headrace.cluster.settings.Setting.ofInt;
import static dev.headrace.cluster.settings.Setting.ofList;
import static dev.headrace.cluster.settings.Setting.ofLong;

import dev.headrace.cluster.settings.Setting.Effect;
import dev.headrace.cluster.settings.Setting.Fallback;
import dev.headrace.protocol.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The settings that a topic can override. Names, defaults and limits are Kafka's wherever Kafka has the setting. */
public final class TopicSettings {
    private static final long NO_LIMIT = Long.MAX_VALUE;
    private static final int MAX_INT = Integer.MAX_VALUE;
    private static final long MINUTE_MS = 60_000;
    private static final long HOUR_MS = 60 * MINUTE_MS;
    private static final long DAY_MS = 24 * HOUR_MS;
    private static final String NO_TIERS = "There is no tiered storage.";
    private static final String NO_THROTTLES = "Replicas are not throttled by name.";

    private static final List<Setting<?>> DECLARED = new ArrayList<>();

    public static final Setting<String> DURABILITY = declare(
            "log.durability",
            ofChoice(
                    "durability",
                    "fsync",
                    List.of("fsync", "page-cache"),
                    "What acks=all promises: synced to disk on every in-sync replica (fsync), or written there and synced later (page-cache)."));

    public static final Setting<Boolean> ACCEPT_WRITES =
            declare(ofBoolean("accept.writes", true, "If false, producers are refused with `POLICY_VIOLATION`."));

    public static final Setting<Boolean> ACCEPT_READS = declare(
            ofBoolean("accept.reads", true, "If false, consumers are refused with `TOPIC_AUTHORIZATION_FAILED`."));

    public static final Setting<String> VIEW_TAG_HEADER = declare(
            "view.tag.header",
            Setting.ofString(
                            "view.tag.header",
                            "tag",
                            "The header that holds a record's tag. A view keeps the name that was in force when it was created.")
                    .allowing(Tags::isName, "1 to " + Tags.MAX_BYTES + " bytes of UTF-8, with no space at either end"));

    public static final Setting<Long> FLUSH_MESSAGES = declare(
            "log.flush.interval.messages",
            ofLong(
                    "flush.messages",
                    NO_LIMIT,
                    1,
                    NO_LIMIT,
                    "Any value but the default makes the topic sync every append, as durability=fsync does."));

    public static final Setting<Long> FLUSH_MS = declare(
            "log.flush.interval.ms",
            ofLong(
                    "flush.ms",
                    NO_LIMIT,
                    0,
                    NO_LIMIT,
                    "Any value but the default makes the topic sync every append, as durability=fsync does."));

    public static final Setting<Integer> MIN_INSYNC_REPLICAS = declare(
            "min.insync.replicas",
            ofInt(
                    "min.insync.replicas",
                    1,
                    1,
                    MAX_INT,
                    "The fewest in-sync replicas with which records are acknowledged. Unless set, half the replicas, rounded up. As in Kafka, a value above the number of replicas means all of them."));

    public static final Setting<List<String>> PLACEMENT_RACKS = declare(ofList(
            "placement.racks", List.of(), List.of(), "The racks that the topic's replicas must be in; empty for any."));

    public static final Setting<Boolean> PLACEMENT_KEEP_MANUAL = declare(
            ofBoolean(
                    "placement.keep.manual",
                    true,
                    "Whether partitions stay on the nodes that an operator chose. With false, they are handed back to the balancer."));

    public static final Setting<List<String>> CLEANUP_POLICY = declare(
            "log.cleanup.policy",
            ofList(
                    "cleanup.policy",
                    List.of("delete"),
                    List.of("compact", "delete"),
                    "Whether old records go by age and size (delete), when a later one has their key (compact), both, or never (empty)."));

    public static final Setting<Long> RETENTION_MS = declare(ofLong(
                    "retention.ms",
                    7 * DAY_MS,
                    -1,
                    NO_LIMIT,
                    "The age after which a segment is deleted; -1 for no limit.")
            .withClusterDefault(
                    "log.retention.ms",
                    new Fallback(
                            ofInt(
                                    "log.retention.minutes",
                                    7 * 24 * 60,
                                    -1,
                                    MAX_INT,
                                    "Used when log.retention.ms is not set."),
                            MINUTE_MS),
                    new Fallback(
                            ofInt(
                                    "log.retention.hours",
                                    7 * 24,
                                    -1,
                                    MAX_INT,
                                    "Used when neither log.retention.ms nor log.retention.minutes is set."),
                            HOUR_MS)));

    public static final Setting<Long> RETENTION_BYTES = declare(
            "log.retention.bytes",
            ofLong(
                    "retention.bytes",
                    -1,
                    Long.MIN_VALUE,
                    NO_LIMIT,
                    "The size of a partition above which its oldest segments are deleted; negative for no limit."));

    public static final Setting<Integer> SEGMENT_BYTES = declare(
            "log.segment.bytes",
            ofInt("segment.bytes", 1 << 30, 1 << 20, MAX_INT, "The size at which a new segment is started."));

    public static final Setting<Long> SEGMENT_MS =
            declare(ofLong("segment.ms", 7 * DAY_MS, 1, NO_LIMIT, "The age at which a new segment is started.")
                    .withClusterDefault(
                            "log.roll.ms",
                            new Fallback(
                                    ofInt("log.roll.hours", 7 * 24, 1, MAX_INT, "Used when log.roll.ms is not set."),
                                    HOUR_MS)));

    public static final Setting<Integer> INDEX_INTERVAL_BYTES = declare(
            "log.index.interval.bytes",
            ofInt("index.interval.bytes", 4096, 0, MAX_INT, "The bytes of records between two index entries."));

    public static final Setting<Long> DELETE_RETENTION_MS = declare(
            "log.cleaner.delete.retention.ms",
            ofLong("delete.retention.ms", DAY_MS, 0, NO_LIMIT, "How long compaction keeps a tombstone."));

    public static final Setting<Long> MIN_COMPACTION_LAG_MS = declare(
            "log.cleaner.min.compaction.lag.ms",
            ofLong("min.compaction.lag.ms", 0, 0, NO_LIMIT, "The age below which a record is not compacted."));

    public static final Setting<Long> MAX_COMPACTION_LAG_MS = declare(
            "log.cleaner.max.compaction.lag.ms",
            ofLong(
                    "max.compaction.lag.ms",
                    NO_LIMIT,
                    1,
                    NO_LIMIT,
                    "The age at which a record is due for compaction, whatever the dirty ratio."));

    public static final Setting<Double> MIN_CLEANABLE_DIRTY_RATIO = declare(
            "log.cleaner.min.cleanable.ratio",
            ofDouble(
                    "min.cleanable.dirty.ratio",
                    0.5,
                    0,
                    1,
                    "The share of a partition that must be uncompacted before it is compacted."));

    public static final Setting<Integer> MAX_MESSAGE_BYTES = declare(
            "message.max.bytes",
            ofInt(
                    "max.message.bytes",
                    1_048_588,
                    0,
                    MAX_INT,
                    "The size of the largest record batch, after compression."));

    public static final Setting<String> MESSAGE_TIMESTAMP_TYPE = declare(
            "log.message.timestamp.type",
            ofChoice(
                    "message.timestamp.type",
                    "CreateTime",
                    List.of("CreateTime", "LogAppendTime"),
                    "Whether a record's timestamp is the producer's or the time of the append."));

    public static final Setting<Long> MESSAGE_TIMESTAMP_BEFORE_MAX_MS = declare(
            "log.message.timestamp.before.max.ms",
            ofLong(
                    "message.timestamp.before.max.ms",
                    NO_LIMIT,
                    0,
                    NO_LIMIT,
                    "How far in the past a producer's timestamp may be."));

    public static final Setting<Long> MESSAGE_TIMESTAMP_AFTER_MAX_MS = declare(
            "log.message.timestamp.after.max.ms",
            ofLong(
                    "message.timestamp.after.max.ms",
                    HOUR_MS,
                    0,
                    NO_LIMIT,
                    "How far in the future a producer's timestamp may be."));

    public static final Setting<String> COMPRESSION_TYPE = declare(
            "compression.type",
            ofChoice(
                    "compression.type",
                    "producer",
                    List.of("producer", "uncompressed", "gzip", "snappy", "lz4", "zstd"),
                    "The codec that batches are stored in. With any but producer, a batch that arrives in another is compressed again."));

    public static final Setting<Integer> COMPRESSION_GZIP_LEVEL = declare(
            "compression.gzip.level",
            ofInt(
                            "compression.gzip.level",
                            -1,
                            -1,
                            9,
                            "The level used when compressing again with gzip; -1 for the codec's default.")
                    .allowing(level -> level != 0, "-1, or a whole number from 1 to 9"));

    public static final Setting<Integer> COMPRESSION_LZ4_LEVEL = declare(
            "compression.lz4.level",
            ofInt("compression.lz4.level", 9, 1, 17, "The level used when compressing again with lz4."));

    public static final Setting<Integer> COMPRESSION_ZSTD_LEVEL = declare(
            "compression.zstd.level",
            ofInt("compression.zstd.level", 3, -131_072, 22, "The level used when compressing again with zstd."));

    // These are accepted at their default, so that settings copied from a Kafka topic apply.
    static {
        declare(
                "unclean.leader.election.enable",
                ofBoolean(
                                "unclean.leader.election.enable",
                                false,
                                "A replica that may lack acknowledged records never becomes leader by itself.")
                        .onlyDefault());
        declare(ofBoolean("errors.deadletterqueue.group.enable", false, "There are no share groups.")
                .onlyDefault());
        declare(ofInt(
                        "max.decompressed.message.bytes",
                        MAX_INT - 8,
                        1,
                        MAX_INT - 8,
                        "Decompression is limited for each batch, by the node, and not for each record.")
                .onlyDefault());
        declare(ofBoolean("remote.storage.enable", false, NO_TIERS).onlyDefault());
        declare(ofList("leader.replication.throttled.replicas", List.of(), List.of(), NO_THROTTLES)
                .onlyDefault());
        declare(ofList("follower.replication.throttled.replicas", List.of(), List.of(), NO_THROTTLES)
                .onlyDefault());
    }

    // These tune parts of Kafka that Headrace does not have, and promise nothing about records.
    static {
        meaningless(ofInt(
                "segment.index.bytes", 10 << 20, 4, MAX_INT, "Indexes grow as needed and never force a new segment."));
        meaningless(ofLong(
                "segment.jitter.ms",
                0,
                0,
                NO_LIMIT,
                "Starting a segment does not hold up appends, so there is no need to spread it out."));
        meaningless(ofLong(
                "file.delete.delay.ms",
                MINUTE_MS,
                0,
                NO_LIMIT,
                "A deleted segment stays readable for the reads in progress, and no longer."));
        meaningless(ofBoolean("preallocate", false, "The journal is always preallocated, and segments never."));
        meaningless(ofLong("local.retention.ms", -2, -2, NO_LIMIT, NO_TIERS));
        meaningless(ofLong("local.retention.bytes", -2, -2, NO_LIMIT, NO_TIERS));
        meaningless(ofLong("remote.copy.lag.ms", 0, -1, NO_LIMIT, NO_TIERS));
        meaningless(ofLong("remote.copy.lag.bytes", -1, -1, NO_LIMIT, NO_TIERS));
        meaningless(ofBoolean("remote.log.copy.disable", false, NO_TIERS));
        meaningless(ofBoolean("remote.log.delete.on.disable", false, NO_TIERS));
    }

    public static final Catalogue CATALOGUE = new Catalogue("topic setting", DECLARED);

    private TopicSettings() {}

    /** Whether an append counts only once it is synced. Syncing each one meets any bound on unsynced records. */
    public static boolean syncsAppends(Settings settings) {
        return settings.get(DURABILITY).equals("fsync")
                || settings.get(FLUSH_MESSAGES) != NO_LIMIT
                || settings.get(FLUSH_MS) != NO_LIMIT;
    }

    public static boolean compacts(Settings settings) {
        return settings.get(CLEANUP_POLICY).contains("compact");
    }

    /** Whether retention by age and size applies. */
    public static boolean deletes(Settings settings) {
        return settings.get(CLEANUP_POLICY).contains("delete");
    }

    /** Throws a {@link Refusal} if settings that are each valid contradict one another. */
    public static void checkTogether(Settings settings) {
        long minLagMs = settings.get(MIN_COMPACTION_LAG_MS);
        long maxLagMs = settings.get(MAX_COMPACTION_LAG_MS);
        if (minLagMs > maxLagMs) {
            throw new Refusal(
                    Errors.INVALID_CONFIG,
                    "min.compaction.lag.ms (" + minLagMs + ") must not be more than max.compaction.lag.ms (" + maxLagMs
                            + ")");
        }
    }

    /** The cluster-wide setting that gives a topic setting its default, or null if there is none. */
    public static @Nullable Setting<?> clusterDefaultOf(Setting<?> setting) {
        return setting.fallbacks().isEmpty() ? null : setting.fallbacks().get(0).setting();
    }

    private static <T> Setting<T> declare(String clusterName, Setting<T> setting) {
        return declare(setting.withClusterDefault(clusterName));
    }

    private static <T> Setting<T> declare(Setting<T> setting) {
        DECLARED.add(setting);
        return setting;
    }

    private static void meaningless(Setting<?> setting) {
        declare(setting.withEffect(Effect.NONE));
    }
}
