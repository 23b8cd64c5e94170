package dev.headrace.server.steering;

import dev.headrace.cluster.GroupControls;
import dev.headrace.cluster.acl.Rights;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/** What the calls about groups answer, as JSON has it. */
public final class GroupReplies {
    /** What the members get no records of. */
    public record Pause(boolean wholeGroup, List<String> topics) {
        static Pause of(GroupControls.Pause pause) {
            return new Pause(pause.wholeGroup(), List.copyOf(pause.topics()));
        }
    }

    /** What a group may do. An empty list allows all. */
    public record Policy(List<String> allowedTopics, List<String> allowedTags, int minMembers) {
        static Policy of(GroupControls.Policy policy) {
            return new Policy(
                    List.copyOf(policy.allowedTopics()), List.copyOf(policy.allowedTags()), policy.minMembers());
        }
    }

    /** The kind and state are null if the group does not exist, though something is set for it. */
    public record Summary(
            String group,
            @Nullable String kind,
            @Nullable String state,
            Pause pause,
            Policy policy,
            Map<String, String> settings) {
        static Summary of(GroupControls controls, Canvass.@Nullable Listed group) {
            return new Summary(
                    controls.groupId(),
                    group == null ? null : group.kind(),
                    group == null ? null : group.state(),
                    Pause.of(controls.pause()),
                    Policy.of(controls.policy()),
                    controls.overrides());
        }
    }

    /** All groups. It is not complete if some coordinator did not answer, so that its groups are missing. */
    public record Listing(List<Summary> groups, boolean complete) {}

    /** A group that reads the same partitions under the same identity, so that leaders treat both alike. */
    public record Twin(String group, String topic, String principal, String clientId, String host) {
        /** A twin may have thousands of members. */
        private static final int MAX_SHOWN = 100;

        /** Those that the caller may know of. */
        public static List<Twin> shown(List<dev.headrace.coordinator.steer.Twin> twins, Rights rights) {
            return shown(twins.stream()
                    .filter(twin ->
                            rights.listsGroup(twin.groupId()) && rights.onTopic(AclOperation.DESCRIBE, twin.topic()))
                    .toList());
        }

        public static List<Twin> shown(List<dev.headrace.coordinator.steer.Twin> twins) {
            return twins.stream()
                    .limit(MAX_SHOWN)
                    .map(twin -> new Twin(
                            twin.groupId(),
                            twin.topic(),
                            twin.client().principal(),
                            twin.client().clientId(),
                            twin.client().host()))
                    .toList();
        }
    }

    /** A partition that the group holds or has an offset for. */
    public record Partition(
            String topic,
            int partition,
            @Nullable Long committedOffset,
            @Nullable String member) {}

    /** A member, and the address that it connects from. */
    public record Member(String member, String clientId, String host) {}

    /** One group in full. */
    public record Detail(
            Summary summary, List<Twin> indistinguishableFrom, List<Member> members, List<Partition> partitions) {}

    /**
     * The outcome of a pause, a resumption or a change of policy.
     *
     * @param confirmed false if a live node has yet to say that it enforces a pause
     */
    public record Changed(
            String group, Pause pause, Policy policy, boolean changed, boolean confirmed, boolean dryRun) {}

    /** One partition of a seek, with what was committed before it. */
    public record Moved(
            String topic, int partition, @Nullable Long committedOffset, long offset) {}

    /** The outcome of a seek. A group was running if it had members. */
    public record Sought(String group, boolean existed, boolean running, List<Moved> partitions, boolean dryRun) {}

    /** The outcome of a deletion. */
    public record Deleted(String group, int offsets, boolean dryRun) {}

    private GroupReplies() {}
}
