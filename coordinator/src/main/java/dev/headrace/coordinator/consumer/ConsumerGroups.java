package dev.headrace.coordinator.consumer;

import static dev.headrace.coordinator.group.GroupRouter.orElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.coordinator.classic.ClassicGroup;
import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.GroupRouter;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.runtime.Reply;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The requests of server-assigned groups. Any thread may call. A refusal is an error code in the reply. */
public final class ConsumerGroups {
    private final GroupRouter router;
    private final ClusterView cluster;
    private final Executor workers;

    /** The workers compile regular expressions. */
    public ConsumerGroups(GroupRouter router, ClusterView cluster, Executor workers) {
        this.router = router;
        this.cluster = cluster;
        this.workers = workers;
    }

    public CompletableFuture<ConsumerGroupHeartbeatResponseData> heartbeat(
            ConsumerGroupHeartbeatRequestData request, short version, ClientIdentity client) {
        String regex = request.subscribedTopicRegex();
        if (regex == null || regex.isEmpty() || request.memberEpoch() < 0) {
            return checkAndSend(request, version, client, "");
        }
        return completedFuture(regex).thenComposeAsync(given -> checkAndSend(request, version, client, given), workers);
    }

    private CompletableFuture<ConsumerGroupHeartbeatResponseData> checkAndSend(
            ConsumerGroupHeartbeatRequestData request, short version, ClientIdentity client, String regex) {
        try {
            Beat beat = Beat.of(
                    request, version, client, cluster.settings().assigned().assignors());
            if (!regex.isEmpty()) {
                TopicRegex.check(regex);
            }
            return orElse(
                    router.callAndHold(beat.groupId(), (host, reply) -> decide(beat, host, reply)), Replies::refused);
        } catch (Refusal refusal) {
            return completedFuture(Replies.refused(refusal));
        }
    }

    private static void decide(Beat beat, GroupHost host, Reply<ConsumerGroupHeartbeatResponseData> reply) {
        try {
            Group group = host.find(beat.groupId());
            if (group instanceof ConsumerGroup assigned) {
                assigned.beat(beat, reply);
            } else if (beat.joins()) {
                found(beat, group, host, reply);
            } else if (group instanceof ClassicGroup && !beat.leaves()) {
                // The group turned back when this member's session ended. GROUP_ID_NOT_FOUND would stop it for good.
                throw new Refusal(Errors.UNKNOWN_MEMBER_ID, "The member is no longer in the group. Join it again.");
            } else {
                throw notOfThisKind(beat.groupId(), group);
            }
        } catch (Refusal refusal) {
            reply.send(Replies.refused(refusal));
        }
    }

    /** The first member of this kind creates the group, or converts it. */
    private static void found(
            Beat beat, @Nullable Group group, GroupHost host, Reply<ConsumerGroupHeartbeatResponseData> reply) {
        Limits.checkAlone(beat.joiner(), null, host.cluster().rulesOf(beat.groupId()));
        if (group == null || group.isEmpty()) {
            host.create(new ConsumerGroupRecord.State(
                    beat.groupId(), Epochs.at(Epochs.FIRST, host.effects().wallClockMs())));
            decide(beat, host, reply);
        } else if (group instanceof ClassicGroup classic) {
            new Upgrade(classic, host).run(beat);
            host.effects().post(() -> decide(beat, host, reply));
        } else {
            throw notOfThisKind(beat.groupId(), group);
        }
    }

    public CompletableFuture<DescribedGroup> describe(String groupId) {
        return orElse(
                router.callNamed(groupId, host -> {
                    Group group = host.find(groupId);
                    if (group instanceof ConsumerGroup assigned) {
                        return assigned.describeInFull();
                    }
                    throw notOfThisKind(groupId, group);
                }),
                refusal -> new DescribedGroup()
                        .setGroupId(groupId)
                        .setErrorCode(refusal.error().code())
                        .setErrorMessage(refusal.getMessage()));
    }

    private static Refusal notOfThisKind(String groupId, @Nullable Group group) {
        return new Refusal(
                Errors.GROUP_ID_NOT_FOUND,
                "Group " + Text.quote(groupId)
                        + (group == null
                                ? " not found."
                                : " is a " + group.kind().label() + " group, not a consumer group."));
    }
}
