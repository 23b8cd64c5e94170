package dev.headrace.server.topics;

import static java.util.Objects.requireNonNullElse;

import dev.headrace.cluster.controller.SettingEdit;
import dev.headrace.cluster.controller.TopicRequest;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The bodies and replies of the calls about topics. With {@code cluster}, a cluster of another name refuses. */
public final class TopicCalls {
    /** Without a replication factor, the topic gains replicas as nodes join. */
    public record Create(
            String name,
            @Nullable Integer partitions,
            @Nullable Integer replicationFactor,
            @Nullable Map<String, String> settings,
            boolean dryRun,
            @Nullable String cluster) {
        TopicRequest asRequest() {
            return new TopicRequest(
                    name,
                    requireNonNullElse(partitions, TopicRequest.DEFAULT),
                    requireNonNullElse(replicationFactor, TopicRequest.DEFAULT),
                    List.of(),
                    requireNonNullElse(settings, Map.<String, String>of()).entrySet().stream()
                            .map(setting -> SettingEdit.set(setting.getKey(), setting.getValue()))
                            .toList());
        }
    }

    /** All take effect, or none. */
    public record Alter(
            @Nullable Map<String, String> set,
            @Nullable List<String> unset,
            boolean dryRun,
            @Nullable String cluster) {}

    /** The number of partitions that the topic is to have. */
    public record Grow(int total, boolean dryRun, @Nullable String cluster) {}

    /** The topic that was created, changed or deleted. */
    public record Changed(String name, String id, int partitions, boolean dryRun) {}

    /**
     * A topic or a view.
     *
     * @param source the topic that it is a view of
     * @param underReplicated how many partitions have a leader, and fewer replicas in sync than they should
     * @param sizeBytes of one copy; null for a view, for a caller who may not see sizes, or if a leader does not tell
     */
    public record Summary(
            String name,
            String id,
            boolean internal,
            @Nullable String source,
            int partitions,
            int replicationFactor,
            boolean elastic,
            int leaderless,
            int underReplicated,
            @Nullable Long sizeBytes) {}

    /** In the order of their names. */
    public record Listing(List<Summary> topics) {}

    /** The offsets are null if the leader does not tell. The end is that of what has been acknowledged. */
    public record Partition(
            int partition,
            @Nullable Integer leader,
            int minInSync,
            @Nullable Long startOffset,
            @Nullable Long endOffset,
            List<Replica> replicas) {}

    /** One copy of a partition. */
    public record Replica(
            int node, boolean inSync, @Nullable Long sizeBytes) {}

    /** One topic in full, with the names of its views. */
    public record Detail(Summary summary, List<String> views, List<Partition> partitions) {}

    /** A value in force. Its source is topic, cluster or default. */
    public record SettingInForce(String name, String value, String source, String allowed, String description) {}

    /** In the order of their names. */
    public record SettingsInForce(List<SettingInForce> settings) {}

    private TopicCalls() {}
}
