package dev.headrace.cli.group;

import dev.headrace.server.flow.FlowReplies.OfGroup;
import dev.headrace.server.steering.GroupReplies.Pause;
import dev.headrace.server.steering.GroupReplies.Policy;
import dev.headrace.server.steering.GroupReplies.Twin;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A group and its lag, as {@code --json} prints it. Null stands for unknown.
 *
 * @param kind null, like the state, if the group does not exist though something is set for it
 * @param lagRecords the sum over the partitions with a committed offset
 * @param lagSeconds the largest among them
 */
record GroupReport(
        String group,
        @Nullable String kind,
        @Nullable String state,
        Pause pause,
        Policy policy,
        Map<String, String> settings,
        List<Twin> indistinguishableFrom,
        @Nullable OfGroup flow,
        @Nullable Long lagRecords,
        @Nullable Long lagSeconds,
        List<Member> members,
        List<Partition> partitions) {

    record Member(String member, @Nullable String instanceId, String clientId, String host, int partitions) {}

    /** The lag in seconds is the age of the oldest unread record, and 0 when there is none. */
    record Partition(
            String topic,
            int partition,
            @Nullable Long committedOffset,
            @Nullable Long endOffset,
            @Nullable Long lagRecords,
            @Nullable Long lagSeconds,
            @Nullable String member) {}
}
