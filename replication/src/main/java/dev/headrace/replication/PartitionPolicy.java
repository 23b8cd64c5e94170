package dev.headrace.replication;

import static dev.headrace.cluster.settings.TopicSettings.CLEANUP_POLICY;
import static dev.headrace.cluster.settings.TopicSettings.COMPRESSION_GZIP_LEVEL;
import static dev.headrace.cluster.settings.TopicSettings.COMPRESSION_LZ4_LEVEL;
import static dev.headrace.cluster.settings.TopicSettings.COMPRESSION_TYPE;
import static dev.headrace.cluster.settings.TopicSettings.COMPRESSION_ZSTD_LEVEL;
import static dev.headrace.cluster.settings.TopicSettings.DELETE_RETENTION_MS;
import static dev.headrace.cluster.settings.TopicSettings.INDEX_INTERVAL_BYTES;
import static dev.headrace.cluster.settings.TopicSettings.MAX_COMPACTION_LAG_MS;
import static dev.headrace.cluster.settings.TopicSettings.MAX_MESSAGE_BYTES;
import static dev.headrace.cluster.settings.TopicSettings.MESSAGE_TIMESTAMP_AFTER_MAX_MS;
import static dev.headrace.cluster.settings.TopicSettings.MESSAGE_TIMESTAMP_BEFORE_MAX_MS;
import static dev.headrace.cluster.settings.TopicSettings.MESSAGE_TIMESTAMP_TYPE;
import static dev.headrace.cluster.settings.TopicSettings.MIN_CLEANABLE_DIRTY_RATIO;
import static dev.headrace.cluster.settings.TopicSettings.MIN_COMPACTION_LAG_MS;
import static dev.headrace.cluster.settings.TopicSettings.RETENTION_BYTES;
import static dev.headrace.cluster.settings.TopicSettings.RETENTION_MS;
import static dev.headrace.cluster.settings.TopicSettings.SEGMENT_BYTES;
import static dev.headrace.cluster.settings.TopicSettings.SEGMENT_MS;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.cluster.settings.TopicSettings;
import dev.headrace.protocol.records.BatchRules;
import dev.headrace.storage.LogSettings;
import org.apache.kafka.common.compress.Compression;
import org.jspecify.annotations.Nullable;

/**
 * A topic's settings, parsed once for the record path.
 *
 * @param internal whether only Headrace writes to it; it may then use the disk's reserve
 * @param startMayMove whether DeleteRecords is allowed, which it is not on a topic that is only compacted
 */
public record PartitionPolicy(
        String topicName, boolean internal, boolean startMayMove, Access access, BatchRules batches, LogSettings log) {
    /** Whether clients may produce and fetch. Replication pays it no heed. */
    public record Access(boolean writes, boolean reads) {}

    static PartitionPolicy of(Topic topic, ClusterImage image) {
        Settings settings = image.settingsOf(topic);
        var log = new LogSettings(
                topic.internal() || TopicSettings.syncsAppends(settings),
                new LogSettings.Rolling(
                        settings.get(SEGMENT_BYTES), settings.get(SEGMENT_MS), settings.get(INDEX_INTERVAL_BYTES)),
                retention(settings),
                compaction(settings),
                image.settings().get(ClusterSettings.PRODUCER_ID_EXPIRATION_MS));
        boolean startMayMove =
                TopicSettings.deletes(settings) || settings.get(CLEANUP_POLICY).isEmpty();
        var access = new Access(settings.get(TopicSettings.ACCEPT_WRITES), settings.get(TopicSettings.ACCEPT_READS));
        return new PartitionPolicy(topic.name(), topic.internal(), startMayMove, access, batchRules(settings), log);
    }

    private static LogSettings.Retention retention(Settings settings) {
        return TopicSettings.deletes(settings)
                ? new LogSettings.Retention(settings.get(RETENTION_MS), Math.max(-1, settings.get(RETENTION_BYTES)))
                : LogSettings.Retention.FOREVER;
    }

    private static LogSettings.Compaction compaction(Settings settings) {
        if (!TopicSettings.compacts(settings)) {
            return LogSettings.Compaction.OFF;
        }
        return new LogSettings.Compaction(
                true,
                settings.get(MIN_CLEANABLE_DIRTY_RATIO),
                settings.get(MIN_COMPACTION_LAG_MS),
                settings.get(MAX_COMPACTION_LAG_MS),
                settings.get(DELETE_RETENTION_MS));
    }

    private static BatchRules batchRules(Settings settings) {
        var timestamps = new BatchRules.Timestamps(
                settings.get(MESSAGE_TIMESTAMP_TYPE).equals("LogAppendTime"),
                settings.get(MESSAGE_TIMESTAMP_BEFORE_MAX_MS),
                settings.get(MESSAGE_TIMESTAMP_AFTER_MAX_MS));
        return new BatchRules(
                settings.get(MAX_MESSAGE_BYTES), TopicSettings.compacts(settings), timestamps, compression(settings));
    }

    private static @Nullable Compression compression(Settings settings) {
        return switch (settings.get(COMPRESSION_TYPE)) {
            case "producer" -> null;
            case "uncompressed" -> Compression.NONE;
            case "gzip" ->
                Compression.gzip().level(settings.get(COMPRESSION_GZIP_LEVEL)).build();
            case "lz4" ->
                Compression.lz4().level(settings.get(COMPRESSION_LZ4_LEVEL)).build();
            case "zstd" ->
                Compression.zstd().level(settings.get(COMPRESSION_ZSTD_LEVEL)).build();
            default -> Compression.of(settings.get(COMPRESSION_TYPE)).build();
        };
    }
}
