package dev.headrace.client;

import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The calls of docs/claimed-groups.md, for one member. Each is one attempt, which throws {@link UnansweredException}
 * if it is worth repeating and {@link ClaimedGroupException} if it was refused. Any thread may call.
 */
interface Coordinator {
    String UNKNOWN_MEMBER = "UNKNOWN_MEMBER_ID";

    Registration register(JoinOptions options, long timeoutMs);

    News heartbeat(Heartbeat heartbeat, long timeoutMs);

    /** As of the last heartbeat. It makes no call. */
    List<FlowRule> flowRules();

    void leave(long timeoutMs);

    Grant claim(TopicPartition partition, OptionalLong offset, long timeoutMs);

    void commit(Claim claim, long offset, long timeoutMs);

    void release(TopicPartition partition, long token, long timeoutMs);

    List<PartitionProgress> partitions(long timeoutMs);

    record Registration(long session, OptionalInt slots, OptionalInt slot, long sessionTimeoutMs, ViewNames views) {}

    record Heartbeat(long session, @Nullable String partitionsVersion, List<Long> acknowledge, long waitMs) {}

    /** A heartbeat's reply. It has no changes if the member's list is current. */
    record News(@Nullable Changes changes, List<Order> orders) {}

    record Changes(
            String version,
            boolean complete,
            GroupView.State state,
            List<TopicPartition> removed,
            List<Listing> changed) {}

    /** A partition, and the token of its claim. */
    record Listing(GroupView.Partition partition, long token) {
        static final long NO_TOKEN = -1;

        boolean isHeldBy(String member) {
            return partition.holder().filter(member::equals).isPresent();
        }
    }

    record Grant(Claim claim, long session) {}

    sealed interface Order {
        long id();
    }

    record Seek(long id, Claim claim) implements Order {}

    /** The topics replace those of the last such order. */
    record Pause(long id, Set<String> topics) implements Order {}

    record Release(long id, TopicPartition partition, long token) implements Order {}
}
