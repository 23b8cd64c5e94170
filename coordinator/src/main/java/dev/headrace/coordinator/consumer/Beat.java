package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.group.WireText;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData.TopicPartitions;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * A ConsumerGroupHeartbeat request that is well formed. It is checked and sorted before it gets to the coordinator's
 * thread. What it leaves out is null, and unchanged.
 */
record Beat(
        ConsumerGroupHeartbeatRequestData request,
        ClientIdentity client,
        @Nullable List<String> topics,
        @Nullable Set<PartitionId> owned) {
    private static final int JOIN = 0;
    private static final int LEAVE = -1;
    private static final int UNCHANGED = -1;

    /** The checks are in Kafka's order, so the same error wins. */
    static Beat of(
            ConsumerGroupHeartbeatRequestData request, short version, ClientIdentity client, List<String> assignors) {
        int epoch = request.memberEpoch();
        // From version 1 the client makes up its id, so that it can leave even if it never got a reply (KIP-1082).
        require(!request.memberId().isBlank() || (version == 0 && epoch == JOIN), "The member id is empty.");
        require(!request.groupId().isBlank(), "The group id is empty.");
        require(request.instanceId() == null || !request.instanceId().isBlank(), "The instance id is empty.");
        require(request.rackId() == null || !request.rackId().isBlank(), "The rack is empty.");
        require(WireText.fits(request.memberId()), "The member id is too long.");
        require(epoch >= Holding.AWAY, "The member epoch is below -2.");
        require(
                epoch != Holding.AWAY || request.instanceId() != null,
                "Only a member with an instance id may leave for a while.");
        require(request.rebalanceTimeoutMs() >= UNCHANGED, "The rebalance timeout is negative.");
        if (epoch == JOIN) {
            require(request.rebalanceTimeoutMs() != UNCHANGED, "A member that joins must give its rebalance timeout.");
            require(
                    request.topicPartitions() != null
                            && request.topicPartitions().isEmpty(),
                    "A member that joins must give an empty list of partitions.");
            require(hasSubscription(request), "A member that joins must give topics or a regular expression.");
        }
        String assignor = request.serverAssignor();
        if (assignor != null && !assignors.contains(assignor)) {
            throw new Refusal(
                    Errors.UNSUPPORTED_ASSIGNOR,
                    "There is no assignor " + Text.quote(assignor) + ". Set group.remote.assignor to one of "
                            + String.join(", ", assignors) + ".");
        }
        List<String> topics = request.subscribedTopicNames();
        List<TopicPartitions> owned = request.topicPartitions();
        require(
                topics == null || topics.size() <= Limits.MAX_PARTITIONS,
                "It names more topics than a group may read.");
        return new Beat(
                request,
                client,
                topics == null ? null : Interest.normalized(topics),
                owned == null ? null : partitionsIn(owned));
    }

    private static Set<PartitionId> partitionsIn(List<TopicPartitions> topics) {
        long count =
                topics.stream().mapToLong(topic -> topic.partitions().size()).sum();
        require(count <= Limits.MAX_PARTITIONS, "It lists more partitions than a group may have.");
        var partitions = new HashSet<PartitionId>();
        topics.forEach(topic ->
                topic.partitions().forEach(index -> partitions.add(new PartitionId(topic.topicId(), index))));
        return partitions;
    }

    private static boolean hasSubscription(ConsumerGroupHeartbeatRequestData request) {
        return request.subscribedTopicNames() != null || request.subscribedTopicRegex() != null;
    }

    private static void require(boolean holds, String mistake) {
        if (!holds) {
            throw new Refusal(Errors.INVALID_REQUEST, mistake);
        }
    }

    String groupId() {
        return request.groupId();
    }

    int epoch() {
        return request.memberEpoch();
    }

    boolean joins() {
        return epoch() == JOIN;
    }

    boolean leaves() {
        return epoch() == LEAVE || epoch() == Holding.AWAY;
    }

    /** A client says everything again after an error or a lost reply, and then needs to hear everything too. */
    boolean isFull() {
        return request.rebalanceTimeoutMs() != UNCHANGED && hasSubscription(request) && owned != null;
    }

    /** The member as a request that joins describes it. Nothing is carried over from an earlier life. */
    Member joiner() {
        return update(new Member(null, null, client, 0, new Interest(List.of(), ""), null, null));
    }

    Member update(Member before) {
        return new Member(
                request.instanceId() != null ? request.instanceId() : before.instanceId(),
                request.rackId() != null ? request.rackId() : before.rack(),
                client,
                request.rebalanceTimeoutMs() != UNCHANGED ? request.rebalanceTimeoutMs() : before.rebalanceTimeoutMs(),
                new Interest(
                        Objects.requireNonNullElse(topics, before.interest().topics()),
                        Objects.requireNonNullElse(
                                request.subscribedTopicRegex(),
                                before.interest().regex())),
                request.serverAssignor() != null ? request.serverAssignor() : before.assignor(),
                null);
    }
}
