package dev.headrace.coordinator.claimed;

import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.coordinator.group.ClusterView.KnownNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What members are told. The names are those of the JSON. */
public final class Answers {
    private Answers() {}

    /** A session that has begun or been renewed, and what to fetch in place of each topic that has tags. */
    public record Registered(
            long session,
            @Nullable Integer slots,
            @Nullable Integer slot,
            int sessionTimeoutMs,
            List<ViewName> views) {}

    /** The view that shows the group's part of a topic. */
    public record ViewName(String topic, String view) {}

    /** The reply to a heartbeat. A list of which the member holds the current version is null. */
    public record News(
            long session,
            @Nullable PartitionChanges partitions,
            @Nullable NodeList nodes,
            @Nullable RuleList flowRules,
            List<Order> orders) {}

    /** What turns a member's list of partitions into the current one. If it is complete, it replaces that list. */
    public record PartitionChanges(
            String version,
            boolean complete,
            String state,
            List<PartitionName> removed,
            List<PartitionEntry> changed) {}

    /** A partition that has vanished. */
    public record PartitionName(String topic, int partition) {}

    /** A partition of the group's topics. */
    public record PartitionEntry(
            String topic,
            String topicId,
            int partition,
            boolean readable,
            @Nullable String holder,
            @Nullable Long token) {}

    /** All live nodes. */
    public record NodeList(String version, List<KnownNode> nodes) {}

    /** The enabled flow rules that cover the member, the most specific first. */
    public record RuleList(String version, List<FlowRule> rules) {}

    /** A claim, and the offset to read from. */
    public record Granted(long token, long offset, long session) {}

    /** The whole group. */
    public record Overview(
            String version,
            String state,
            @Nullable Integer slots,
            List<Seat> members,
            List<PartitionDetail> partitions) {}

    /** A member and its slot. */
    public record Seat(String member, @Nullable Integer slot) {}

    /** A {@link PartitionEntry} with its offsets. */
    public record PartitionDetail(
            String topic,
            String topicId,
            int partition,
            boolean readable,
            @Nullable String holder,
            @Nullable Long token,
            @Nullable Long committedOffset,
            @Nullable Long endOffset) {}
}
