package dev.headrace.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.classic.ConsumerBytes;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.utils.Bytes;

/** A {@link Client} that reads "orders" as an eager or cooperative consumer does, and can lead such a group. */
final class ClassicConsumer {
    enum Next {
        JOIN,
        SYNC,
        HEARTBEAT
    }

    private final GroupScenario scenario;
    private final boolean cooperative;
    final Client client;
    final Set<PartitionId> owned = new HashSet<>();
    Set<PartitionId> told = Set.of();
    Next next = Next.JOIN;
    Errors error = Errors.NONE;

    /** The partitions that it last shared out, if it leads. */
    private Set<PartitionId> shared;

    ClassicConsumer(GroupScenario scenario, Client client, boolean cooperative) {
        this.scenario = scenario;
        this.client = client;
        this.cooperative = cooperative;
    }

    /** Sends its next request. The result is what it does on hearing the reply. */
    CompletableFuture<Runnable> send() {
        if (next == Next.HEARTBEAT && shared != null && !shared.equals(scenario.partitionsOf("orders"))) {
            next = Next.JOIN;
        }
        return switch (next) {
            case JOIN -> join();
            case SYNC -> scenario.coordinator.sync(syncRequest()).thenApply(reply -> () -> learn(reply));
            case HEARTBEAT -> client.sendHeartbeat().thenApply(reply -> () -> react(reply));
        };
    }

    /** A request that is held is heard whenever it is answered. */
    ClassicConsumer step() {
        var unused = send().thenAccept(Runnable::run);
        scenario.scheduler.runDue();
        return this;
    }

    /** Takes it through one rebalance of a server-assigned group, where nothing is held. */
    ClassicConsumer rejoin() {
        next = Next.JOIN;
        if (client.id.isEmpty() && client.instanceId == null) {
            step();
        }
        step().step();
        assertThat(error).isEqualTo(Errors.NONE);
        return this;
    }

    void missReply() {
        next = next == Next.SYNC ? Next.JOIN : next;
    }

    private CompletableFuture<Runnable> join() {
        owned.retainAll(cooperative ? told : Set.of());
        var subscription = new ConsumerProtocolSubscription().setTopics(List.of("orders"));
        subscription
                .ownedPartitions()
                .add(new ConsumerProtocolSubscription.TopicPartition()
                        .setTopic("orders")
                        .setPartitions(indexes(owned)));
        client.metadata = MessageUtil.toVersionPrefixedBytes((short) 3, subscription);
        shared = null;
        return client.sendJoin().thenApply(reply -> () -> {
            client.learn(reply);
            next = client.joinError() == Errors.NONE ? Next.SYNC : Next.JOIN;
            react(client.joinError());
        });
    }

    /** A leader deals the partitions out in turn, but withholds those that another member still owns. */
    private SyncGroupRequestData syncRequest() {
        List<JoinGroupResponseMember> members = client.joined.members();
        var request = client.syncRequest().setAssignments(new ArrayList<>());
        shared = members.isEmpty() ? null : scenario.partitionsOf("orders");
        var owners = new HashMap<PartitionId, String>();
        members.forEach(member -> ConsumerBytes.ownedIn(
                        ConsumerBytes.subscription(Bytes.wrap(member.metadata()))
                                .orElseThrow(),
                        scenario.cluster)
                .forEach(partition -> owners.put(partition, member.memberId())));
        List<String> ids =
                members.stream().map(JoinGroupResponseMember::memberId).sorted().toList();
        for (String id : ids) {
            var share = shared.stream()
                    .filter(each -> ids.get(each.index() % ids.size()).equals(id)
                            && owners.getOrDefault(each, id).equals(id))
                    .toList();
            var assignment = new ConsumerProtocolAssignment();
            assignment
                    .assignedPartitions()
                    .add(new ConsumerProtocolAssignment.TopicPartition()
                            .setTopic("orders")
                            .setPartitions(indexes(share)));
            request.assignments()
                    .add(new SyncGroupRequestAssignment()
                            .setMemberId(id)
                            .setAssignment(MessageUtil.toVersionPrefixedBytes((short) 3, assignment)));
        }
        return request;
    }

    private void learn(SyncGroupResponseData reply) {
        next = Next.JOIN;
        react(Errors.forCode(reply.errorCode()));
        if (error == Errors.NONE) {
            told = ConsumerBytes.assignment(Bytes.wrap(reply.assignment()))
                    .map(each -> ConsumerBytes.partitionsOf(each, scenario.cluster))
                    .orElse(Set.of());
            owned.addAll(told);
            next = told.containsAll(owned) ? Next.HEARTBEAT : Next.JOIN;
        }
    }

    private void react(Errors given) {
        error = given;
        if (given == Errors.UNKNOWN_MEMBER_ID
                || given == Errors.FENCED_INSTANCE_ID
                || given == Errors.ILLEGAL_GENERATION) {
            client.id = given == Errors.ILLEGAL_GENERATION ? client.id : "";
            owned.clear();
            next = Next.JOIN;
        } else if (given == Errors.REBALANCE_IN_PROGRESS) {
            next = Next.JOIN;
        }
    }

    private static List<Integer> indexes(Collection<PartitionId> partitions) {
        return partitions.stream().map(PartitionId::index).sorted().toList();
    }
}
