package dev.headrace.server.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.member.Member;
import dev.headrace.cluster.raft.QuorumStatus;
import dev.headrace.cluster.raft.RatisLog;
import dev.headrace.protocol.peer.Peers;
import dev.headrace.replication.ReplicaReport;
import dev.headrace.replication.Replicas;
import dev.headrace.server.http.Json;
import dev.headrace.server.http.Problem;
import dev.headrace.server.http.WorkLimit;
import dev.headrace.server.report.ReportLinks.Question;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what this node and the others have to say. Any thread may call it and nothing blocks. Work that grows with the
 * number of partitions is done on the worker, and every wait is bounded.
 */
final class Reports {
    /** Questions under way, from users and from other nodes. Further ones are refused; this bounds the worker's queue. */
    static final int MAX_UNDER_WAY = 64;

    private static final long CATCH_UP_TIMEOUT_MS = 3_000;
    private static final long REPLICAS_TIMEOUT_MS = 3_000;

    private final RatisLog log;
    private final Member member;
    private final ReportLinks links;
    private final Executor worker;
    private final WorkLimit underWay = new WorkLimit(MAX_UNDER_WAY, "reports");
    private volatile @Nullable Replicas replicas;

    Reports(RatisLog log, Member member, Peers peers, Executor worker) {
        this.log = log;
        this.member = member;
        this.links = new ReportLinks(peers);
        this.worker = worker;
    }

    void answerOtherNodes() {
        links.serve(question -> switch (question) {
            case PULSE -> pulse();
            case REPORT -> admit(this::ownReportJson).thenApply(json -> json.getBytes(UTF_8));
            case LEADER_ENDS -> admit(() -> held().thenApplyAsync(OwnReport::encodeLeaderEnds, worker));
        });
    }

    void include(Replicas opened) {
        replicas = opened;
    }

    int localId() {
        return member.localNodeId();
    }

    ClusterImage image() {
        return log.image();
    }

    /** Starts the work on the worker, unless too much is under way. */
    <T> CompletableFuture<T> admit(Supplier<CompletableFuture<T>> work) {
        return underWay.admit(() -> completedFuture(work).thenComposeAsync(Supplier::get, worker));
    }

    /** Takes a census, and reads it on the worker. */
    <T> CompletableFuture<T> census(Function<Census, T> reading) {
        return takeCensus().thenApplyAsync(reading, worker);
    }

    CompletableFuture<String> statusJson() {
        return takeCensus()
                .thenCombineAsync(member.moveReport(), (census, moves) -> Json.write(census.status(moves)), worker);
    }

    /** With a quorum, its image has every change that any reachable node had when it was asked. */
    private CompletableFuture<Census> takeCensus() {
        return askOthers(Question.PULSE, node -> true)
                .thenComposeAsync(
                        pulses -> {
                            Set<Integer> reachable = new HashSet<>(pulses.keySet());
                            if (log.failure() == null) {
                                reachable.add(localId());
                            }
                            Set<Integer> voters = log.status().members().stream()
                                    .filter(QuorumStatus.Peer::votes)
                                    .map(QuorumStatus.Peer::nodeId)
                                    .collect(Collectors.toSet());
                            // A leader that has lost its followers takes a while to notice.
                            int leader = member.controllerId();
                            boolean quorum = reachable.contains(leader)
                                    && voters.stream()
                                                    .filter(reachable::contains)
                                                    .count()
                                            >= Census.majorityOf(voters);
                            long newest = pulses.values().stream()
                                    .mapToLong(OwnReport::decodePulse)
                                    .max()
                                    .orElse(-1);
                            return caughtUp(quorum ? newest : -1)
                                    .thenApplyAsync(
                                            reached -> new Census(
                                                    localId(),
                                                    image(),
                                                    quorum ? leader : null,
                                                    voters,
                                                    reachable,
                                                    member.heartbeatAgesMs()),
                                            worker);
                        },
                        worker);
    }

    CompletableFuture<NodeReport> ownReport() {
        // The leaders are asked first, so that records which arrive meanwhile do not count as lag.
        return askOthers(Question.LEADER_ENDS, ClusterNode::isAlive).thenCompose(ends -> {
            boolean opened = replicas != null;
            return held().thenApplyAsync(
                            held -> new OwnReport(localId(), image(), OwnReport.decodeLeaderEnds(ends.values()))
                                    .of(log.status(), member.heartbeatAgesMs(), opened ? held : null),
                            worker);
        });
    }

    CompletableFuture<String> ownReportJson() {
        return ownReport().thenApplyAsync(Json::write, worker);
    }

    /** Another node's report is passed on as it came, with whatever a later release has added to it. */
    CompletableFuture<String> reportJsonOf(ClusterNode node) {
        return links.ask(node, Question.REPORT)
                .handleAsync(
                        (json, failure) -> {
                            if (failure != null) {
                                throw unavailable("Node " + node.id() + " gave no report at "
                                        + node.addresses().peer() + ": " + failure.getMessage()
                                        + ". Check that it runs, or ask it directly.");
                            }
                            return new String(json, UTF_8);
                        },
                        worker);
    }

    private CompletableFuture<byte[]> pulse() {
        String failure = log.failure();
        return failure != null
                ? CompletableFuture.failedFuture(unavailable(failure))
                : completedFuture(OwnReport.encodePulse(log.appliedIndex()));
    }

    private CompletableFuture<Void> caughtUp(long index) {
        return log.whenApplied(index)
                .orTimeout(CATCH_UP_TIMEOUT_MS, MILLISECONDS)
                .exceptionally(late -> {
                    throw unavailable(
                            "The metadata of node " + localId() + " is behind the cluster's. Ask another node.");
                });
    }

    private CompletableFuture<List<ReplicaReport>> held() {
        Replicas opened = replicas;
        if (opened == null) {
            return completedFuture(List.of());
        }
        return opened.reports().orTimeout(REPLICAS_TIMEOUT_MS, MILLISECONDS).exceptionally(failure -> {
            throw unavailable("The replicas of node " + localId() + " did not report (" + failure + "). See its log.");
        });
    }

    /** The answers by node id. A node that gives none is left out. */
    private CompletableFuture<Map<Integer, byte[]>> askOthers(Question question, Predicate<ClusterNode> wanted) {
        Map<Integer, byte[]> answers = new ConcurrentHashMap<>();
        CompletableFuture<?>[] asked = image().nodes().stream()
                .filter(node -> node.id() != localId() && wanted.test(node))
                .map(node -> links.ask(node, question).thenAccept(answer -> answers.put(node.id(), answer)))
                .toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(asked).handle((all, someSilent) -> Collections.unmodifiableMap(answers));
    }

    private static Problem unavailable(String why) {
        return new Problem(HttpResponseStatus.SERVICE_UNAVAILABLE, "SERVICE_UNAVAILABLE", why);
    }
}
