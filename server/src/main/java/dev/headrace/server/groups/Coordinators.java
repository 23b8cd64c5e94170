package dev.headrace.server.groups;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.coordinator.claimed.ClaimedGroups;
import dev.headrace.protocol.Refusal;
import dev.headrace.replication.Replicas;
import dev.headrace.server.calls.NodeCalls;
import dev.headrace.server.calls.Procedure;
import dev.headrace.server.http.Problem;
import dev.headrace.server.http.Relay;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Request;
import dev.headrace.server.http.Route;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Has each HTTP call about a group answered by that group's coordinator, on whichever node. Any thread may call it. */
public final class Coordinators implements Cluster.Listener {
    /** What a node that serves has for a group's routes. */
    public record Here(
            Cluster cluster,
            Replicas replicas,
            GroupCoordinator groups,
            NodeCalls calls,
            LeaderBounds bounds,
            ClaimedGroups claimed) {}

    /** Like a {@link Route.Resource}, but called only on the coordinator of the route's {@code {group}}. */
    @FunctionalInterface
    public interface GroupResource {
        CompletableFuture<Reply> answer(Request request, Here here);
    }

    private record Away(String groupId, int nodeId, CompletableFuture<byte[]> answer) {}

    /** The balancer moves coordinators of a healthy cluster, and each is back within moments. */
    private static final int READ_RETRIES = 20;

    private static final long RETRY_MS = 100;

    private final Executor worker;
    private final Set<Away> away = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Here here;

    /** The worker is the one that calls routes. */
    public Coordinators(Executor worker) {
        this.worker = worker;
    }

    /** While there is none, every route answers 503. */
    public void answerFrom(@Nullable Here serving) {
        here = serving;
    }

    /** The node that leads the group's partition of the offsets topic, if any does. */
    public static @Nullable ClusterNode coordinatorOf(String groupId, ClusterImage image) {
        Topic topic = image.topic(Topic.OFFSETS);
        if (topic == null) {
            return null;
        }
        int index = GroupCoordinator.partitionFor(groupId, topic.partitions().size());
        return image.node(topic.partitions().get(index).leader());
    }

    /** The coordinator sees the same request and caller. It also keeps the audit log, for a route that has one. */
    public Route.Resource at(GroupResource resource) {
        Route.Resource once = onceAt(resource);
        return request -> request.isReadOnly() && !request.wasRelayed()
                ? patiently(once, request, READ_RETRIES)
                : once.answer(request);
    }

    /** Only a read is repeated here. Whether to repeat a change is for its caller to say. */
    private CompletableFuture<Reply> patiently(Route.Resource resource, Request request, int retries) {
        CompletableFuture<Reply> attempt = completedFuture(request).thenCompose(resource::answer);
        return attempt.handle((reply, failure) -> failure == null
                        ? reply.isUnavailable()
                        : failure.getCause() instanceof Refusal refusal && isBetweenCoordinators(refusal))
                .thenCompose(again -> {
                    Here serving = here;
                    if (!again || retries == 0 || serving == null) {
                        return attempt;
                    }
                    var due = new CompletableFuture<Request>();
                    serving.groups().thread().schedule(RETRY_MS, () -> due.complete(request));
                    return due.thenComposeAsync(same -> patiently(resource, same, retries - 1), worker);
                });
    }

    private static boolean isBetweenCoordinators(Refusal refusal) {
        return switch (refusal.error()) {
            case NOT_COORDINATOR, COORDINATOR_NOT_AVAILABLE, COORDINATOR_LOAD_IN_PROGRESS -> true;
            default -> false;
        };
    }

    private Route.Resource onceAt(GroupResource resource) {
        return request -> {
            Here serving = here;
            if (serving == null) {
                throw request.wasRelayed() ? unavailable("is starting or stopping") : Problem.notReady();
            }
            String groupId = request.argument("group");
            ClusterNode node = coordinatorOf(groupId, serving.cluster().image());
            if (node == null) {
                throw unavailable("has yet to be elected");
            }
            if (node.id() == serving.cluster().localNodeId()) {
                return resource.answer(request, serving);
            }
            if (request.wasRelayed()) {
                // Two nodes that disagree must not pass a call back and forth.
                throw moved();
            }
            return relay(request, groupId, node, serving);
        };
    }

    private CompletableFuture<Reply> relay(Request request, String groupId, ClusterNode node, Here serving) {
        var call = new Away(groupId, node.id(), serving.calls().call(node, Procedure.HTTP, Relay.pack(request)));
        away.add(call);
        abandonIfMoved(call, serving.cluster().image());
        return call.answer().handle((answer, failure) -> {
            away.remove(call);
            if (failure != null) {
                throw refusal(node, failure);
            }
            return Relay.unpackReply(answer);
        });
    }

    /** A deposed coordinator may never answer, and a member must reach the new one within its lease. */
    @Override
    public void changed(ClusterImage before, ClusterImage after) {
        if (!Objects.equals(before.topic(Topic.OFFSETS), after.topic(Topic.OFFSETS))) {
            away.forEach(call -> abandonIfMoved(call, after));
        }
    }

    private static void abandonIfMoved(Away call, ClusterImage image) {
        ClusterNode now = coordinatorOf(call.groupId(), image);
        if (now == null || now.id() != call.nodeId()) {
            call.answer().completeExceptionally(moved());
        }
    }

    private static Refusal refusal(ClusterNode node, Throwable failure) {
        if (failure instanceof Refusal refusal) {
            return refusal;
        }
        return new Refusal(
                failure instanceof TimeoutException ? Errors.REQUEST_TIMED_OUT : Errors.COORDINATOR_NOT_AVAILABLE,
                "The group's coordinator, node " + node.id() + ", did not answer: " + failure.getMessage()
                        + ". The call may have taken effect. Try again.");
    }

    private static Refusal unavailable(String why) {
        return new Refusal(Errors.COORDINATOR_NOT_AVAILABLE, "The group's coordinator " + why + ". Try again.");
    }

    private static Refusal moved() {
        return new Refusal(
                Errors.NOT_COORDINATOR,
                "The group's coordinator has moved. The call may have taken effect. Try again.");
    }
}
