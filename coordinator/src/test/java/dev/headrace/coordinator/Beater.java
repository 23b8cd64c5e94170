package dev.headrace.coordinator;

import dev.headrace.coordinator.assign.PartitionSet;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData.TopicPartitions;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** A member that speaks ConsumerGroupHeartbeat. It takes partitions at once, and gives them up when the test says. */
final class Beater {
    static final int REBALANCE_MS = 30_000;

    private final GroupScenario scenario;

    String groupId = GroupScenario.GROUP;
    String id;
    String instanceId;
    String rack;
    String assignor;
    List<String> topics = List.of("orders");
    String regex = "";
    short version = 1;
    int epoch;
    Set<PartitionId> told = Set.of();
    final Set<PartitionId> owned = new HashSet<>();
    ConsumerGroupHeartbeatResponseData reply;

    /** Like the Java client in a listener, it reads a new partition but lists it only after {@link #giveUp}. */
    boolean slow;

    private final Set<PartitionId> unlisted = new HashSet<>();

    /** Like a real client, it says only what has changed since the last request that was answered. */
    private ConsumerGroupHeartbeatRequestData known;

    Beater(GroupScenario scenario, String id) {
        this.scenario = scenario;
        this.id = id;
    }

    ConsumerGroupHeartbeatRequestData fullRequest() {
        var request = new ConsumerGroupHeartbeatRequestData()
                .setGroupId(groupId)
                .setMemberId(id)
                .setMemberEpoch(epoch)
                .setInstanceId(instanceId)
                .setRackId(rack)
                .setRebalanceTimeoutMs(REBALANCE_MS)
                .setSubscribedTopicNames(topics)
                .setSubscribedTopicRegex(regex)
                .setServerAssignor(assignor)
                .setTopicPartitions(new ArrayList<>());
        PartitionSet.of(owned.stream().filter(partition -> !unlisted.contains(partition)))
                .byTopic()
                .forEach((topicId, indexes) -> request.topicPartitions()
                        .add(new TopicPartitions().setTopicId(topicId).setPartitions(indexes)));
        return request;
    }

    CompletableFuture<ConsumerGroupHeartbeatResponseData> send() {
        var request = fullRequest();
        if (known != null && epoch != 0) {
            request.setRebalanceTimeoutMs(-1)
                    .setSubscribedTopicNames(topics.equals(known.subscribedTopicNames()) ? null : topics)
                    .setSubscribedTopicRegex(regex.equals(known.subscribedTopicRegex()) ? null : regex)
                    .setTopicPartitions(
                            request.topicPartitions().equals(known.topicPartitions())
                                    ? null
                                    : request.topicPartitions());
        }
        known = fullRequest();
        return send(request);
    }

    CompletableFuture<ConsumerGroupHeartbeatResponseData> send(ConsumerGroupHeartbeatRequestData request) {
        return scenario.coordinator
                .consumerGroups()
                .heartbeat(request, version, new ClientIdentity("app", "/127.0.0.1", "User:app"));
    }

    void missReply() {
        known = null;
    }

    void learn(ConsumerGroupHeartbeatResponseData given) {
        reply = given;
        if (error() == Errors.NONE) {
            id = given.memberId();
            epoch = given.memberEpoch();
            if (given.assignment() != null) {
                told = PartitionSet.of(given.assignment().topicPartitions().stream()
                        .flatMap(topic ->
                                topic.partitions().stream().map(index -> new PartitionId(topic.topicId(), index))));
                told.stream().filter(owned::add).filter(partition -> slow).forEach(unlisted::add);
            }
            return;
        }
        missReply();
        if (error() == Errors.UNKNOWN_MEMBER_ID || error() == Errors.FENCED_MEMBER_EPOCH) {
            epoch = 0;
            told = Set.of();
            owned.clear();
            unlisted.clear();
        }
    }

    Errors error() {
        return Errors.forCode(reply.errorCode());
    }

    Beater beat() {
        learn(scenario.answer(send()));
        return this;
    }

    /** The coordinator hears this heartbeat, but the member never hears the reply. */
    void beatInVain() {
        scenario.answer(send());
        missReply();
    }

    Beater giveUp() {
        owned.retainAll(told);
        unlisted.clear();
        return this;
    }

    /** Sends a request of the test's making, and learns nothing. */
    Errors tryOut(UnaryOperator<ConsumerGroupHeartbeatRequestData> change) {
        return Errors.forCode(scenario.answer(send(change.apply(fullRequest()))).errorCode());
    }

    Errors leave() {
        return tryOut(request -> request.setMemberEpoch(instanceId == null ? -1 : -2));
    }

    Errors commit(PartitionId partition, int atEpoch) {
        return scenario.commit(scenario.commitRequest(partition, 7, id, atEpoch), 10)
                .get(0);
    }
}
