package dev.headrace.server.api.records;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.protocol.Refusal;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.filter.Filters;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.FetchableTopicResponse;
import org.apache.kafka.common.message.FetchResponseData.NodeEndpoint;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.FetchMetadata;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;

/** Reads records: unfolds the request's session, has a {@link LongPoll} read, and folds the reply. */
public final class FetchHandler implements Handler<FetchRequestData, FetchResponseData> {
    /** A longer wait is cut to this, which a reader sees as an empty reply. It bounds what a vanished one costs. */
    private static final long MAX_WAIT_MS = 60_000;

    /** Over all sessions. Each costs about 150 bytes. */
    private static final int MAX_SESSION_PARTITIONS = 200_000;

    private static final short FIRST_VERSION_WITH_STORAGE_ERROR = 6;
    private static final short FIRST_VERSION_WITH_IDS = 13;
    private static final short FIRST_VERSION_WITH_HINTS = 16;
    private static final Api<FetchRequestData> API = Api.of(
                    ApiKeys.FETCH, FetchRequestData.class, 4, 18, Permission.onTopic(AclOperation.READ))
            .checkedByHandler();

    private final Leaders leaders;
    private final Racks racks;
    private final ReadGate gate;
    private final Executor disk;
    private final Filters filters;
    private final ReadAhead readAhead;
    private final FetchSessions sessions;
    private final WaitingFetches waiting =
            new WaitingFetches(Runtime.getRuntime().maxMemory());
    private final int maxReplyBytes;

    public FetchHandler(
            Racks racks, ReadGate gate, Executor disk, Filters filters, int maxSessions, int maxReplyBytes) {
        this.filters = filters;
        this.leaders = racks.leaders();
        this.racks = racks;
        this.gate = gate;
        this.disk = disk;
        this.readAhead = new ReadAhead(disk);
        this.sessions = new FetchSessions(maxSessions, MAX_SESSION_PARTITIONS, new SplittableRandom());
        this.maxReplyBytes = maxReplyBytes;
    }

    @Override
    public Api<FetchRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<FetchResponseData> handle(FetchRequestData request, Call call) {
        boolean byId = call.version() >= FIRST_VERSION_WITH_IDS;
        boolean incremental = request.sessionEpoch() != FetchMetadata.INITIAL_EPOCH
                && request.sessionEpoch() != FetchMetadata.FINAL_EPOCH;
        List<FetchTarget> named = targets(request, byId);
        if (request.isolationLevel() < 0 || request.isolationLevel() > IsolationLevel.READ_COMMITTED.id()) {
            return CompletableFuture.completedFuture(invalid(byId ? List.of() : named, call));
        }
        FetchSession session;
        try {
            session = session(request, incremental, byId, named, call);
        } catch (Refusal refusal) {
            return CompletableFuture.completedFuture(
                    new FetchResponseData().setErrorCode(refusal.error().code()));
        }
        List<FetchTarget> targets = !incremental ? named : session == null ? List.of() : session.targets();
        int maxBytes = Math.min(request.maxBytes(), maxReplyBytes);
        boolean waits = request.maxWaitMs() > 0 && waiting.enter(targets.size());
        var plan = new FetchPlan(
                targets,
                Math.min(request.minBytes(), Math.max(1, maxBytes)),
                maxBytes,
                waits ? Math.min(request.maxWaitMs(), MAX_WAIT_MS) : 0,
                request.isolationLevel() == IsolationLevel.READ_COMMITTED.id(),
                request.replicaId() >= 0 || request.replicaState().replicaId() >= 0,
                racks.choiceFor(request.rackId(), call.caller().listener()),
                call);
        var sources = new Sources(plan, leaders, readAhead, filters);
        Executor blocking = task -> (sources.includesView() ? filters.threads() : disk).execute(task);
        CompletableFuture<List<PartitionData>> read = new LongPoll(plan, sources, gate, blocking)
                .start()
                .whenComplete((results, failure) -> {
                    sources.releaseAfterReply();
                    if (waits) {
                        waiting.leave(targets.size());
                    }
                });
        return read.thenApply(results -> {
            FetchResponseData reply = reply(targets, results, session, incremental, call);
            if (plan.fromReplica()) {
                // Addresses are for clients; a broker has its own.
                reply.nodeEndpoints().clear();
            }
            return reply;
        });
    }

    /** Readers of old versions look for an error only in the partitions, so each target carries it too. */
    private FetchResponseData invalid(List<FetchTarget> targets, Call call) {
        List<PartitionData> results = targets.stream()
                .map(target -> FetchPass.failure(Errors.INVALID_REQUEST)
                        .setPartitionIndex(target.partition().index()))
                .toList();
        return reply(targets, results, null, false, call).setErrorCode(Errors.INVALID_REQUEST.code());
    }

    private @Nullable FetchSession session(
            FetchRequestData request, boolean incremental, boolean byId, List<FetchTarget> named, Call call) {
        long nowMs = call.loop().monotonicMs();
        KafkaPrincipal reader = call.caller().principal();
        if (incremental) {
            return sessions.resume(
                    request.sessionId(), reader, request.sessionEpoch(), byId, named, forgotten(request, byId), nowMs);
        }
        if (request.sessionId() != FetchMetadata.INVALID_SESSION_ID) {
            sessions.close(request.sessionId(), reader);
        }
        return request.sessionEpoch() == FetchMetadata.INITIAL_EPOCH ? sessions.open(reader, byId, named, nowMs) : null;
    }

    /** Of a partition that is named twice, the last mention counts. */
    private static List<FetchTarget> targets(FetchRequestData request, boolean byId) {
        Map<PartitionRef, FetchTarget> targets = new LinkedHashMap<>();
        for (FetchRequestData.FetchTopic wanted : request.topics()) {
            TopicRef topic = byId ? TopicRef.withId(wanted.topicId()) : TopicRef.named(wanted.topic());
            for (FetchRequestData.FetchPartition from : wanted.partitions()) {
                var partition = new PartitionRef(topic, from.partition());
                targets.put(
                        partition,
                        new FetchTarget(
                                partition,
                                from.fetchOffset(),
                                from.partitionMaxBytes(),
                                from.currentLeaderEpoch() < 0 ? Leaders.ANY_EPOCH : from.currentLeaderEpoch(),
                                from.lastFetchedEpoch()));
            }
        }
        return List.copyOf(targets.values());
    }

    private static List<PartitionRef> forgotten(FetchRequestData request, boolean byId) {
        List<PartitionRef> partitions = new ArrayList<>();
        for (FetchRequestData.ForgottenTopic dropped : request.forgottenTopicsData()) {
            TopicRef topic = byId ? TopicRef.withId(dropped.topicId()) : TopicRef.named(dropped.topic());
            dropped.partitions().forEach(index -> partitions.add(new PartitionRef(topic, index)));
        }
        return partitions;
    }

    private FetchResponseData reply(
            List<FetchTarget> targets,
            List<PartitionData> results,
            @Nullable FetchSession session,
            boolean incremental,
            Call call) {
        var reply =
                new FetchResponseData().setSessionId(session == null ? FetchMetadata.INVALID_SESSION_ID : session.id());
        ClusterImage image = leaders.image();
        TopicRef topic = null;
        List<PartitionData> ofTopic = new ArrayList<>();
        for (int i = 0; i < targets.size(); i++) {
            PartitionRef partition = targets.get(i).partition();
            PartitionData result = results.get(i);
            boolean news = session == null || session.tell(partition, result, incremental, image);
            if (incremental && !news) {
                continue;
            }
            if (!partition.topic().equals(topic)) {
                topic = partition.topic();
                ofTopic = new ArrayList<>();
                reply.responses()
                        .add(new FetchableTopicResponse()
                                .setTopic(topic.name())
                                .setTopicId(topic.id())
                                .setPartitions(ofTopic));
            }
            ofTopic.add(result);
            explainError(partition, result, reply, call);
        }
        return reply;
    }

    private void explainError(PartitionRef partition, PartitionData result, FetchResponseData reply, Call call) {
        if (call.version() < FIRST_VERSION_WITH_STORAGE_ERROR
                && result.errorCode() == Errors.KAFKA_STORAGE_ERROR.code()) {
            result.setErrorCode(Errors.NOT_LEADER_OR_FOLLOWER.code());
        }
        Leaders.Hint hint =
                leaders.hint(partition, result.errorCode(), call.caller().listener());
        if (hint == null || call.version() < FIRST_VERSION_WITH_HINTS) {
            return;
        }
        result.currentLeader().setLeaderId(hint.nodeId()).setLeaderEpoch(hint.leaderEpoch());
        if (reply.nodeEndpoints().find(hint.nodeId()) == null) {
            reply.nodeEndpoints()
                    .add(new NodeEndpoint()
                            .setNodeId(hint.nodeId())
                            .setHost(hint.endpoint().host())
                            .setPort(hint.endpoint().port())
                            .setRack(hint.rack()));
        }
    }
}
