package dev.headrace.server.report;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.server.api.Permission;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Route;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/** The routes that describe the cluster and its nodes, and the permission that each needs. Any thread may call it. */
final class ClusterApi {
    private static final Permission DESCRIBE = Permission.onCluster(AclOperation.DESCRIBE);
    private static final Permission DESCRIBE_CONFIGS = Permission.onCluster(AclOperation.DESCRIBE_CONFIGS);

    /** Runs on the worker, and gives JSON. */
    private interface Query {
        CompletableFuture<String> json(Reports reports, List<String> arguments);
    }

    private final Catalogue nodeCatalogue;
    private final Settings nodeSettings;
    private volatile @Nullable Reports source;

    ClusterApi(Catalogue nodeCatalogue, Settings nodeSettings) {
        this.nodeCatalogue = nodeCatalogue;
        this.nodeSettings = nodeSettings;
    }

    /** While there is none, every route answers 503. */
    void answerFrom(@Nullable Reports reports) {
        source = reports;
    }

    List<Route> routes() {
        return List.of(
                get("/api/v1/cluster", DESCRIBE, "The cluster's health", ClusterApi::status),
                get("/api/v1/cluster/settings", DESCRIBE_CONFIGS, "Settings and their sources", this::settings),
                get("/api/v1/nodes", DESCRIBE, "The nodes", ClusterApi::nodes),
                get("/api/v1/nodes/{node}/can-stop", DESCRIBE, "Whether a node can stop now", ClusterApi::canStop),
                get("/api/v1/nodes/{node}/report", DESCRIBE, "A node's Raft state and replicas", ClusterApi::report),
                get("/api/v1/report", DESCRIBE, "The same for this node", ClusterApi::report));
    }

    private static CompletableFuture<String> status(Reports reports, List<String> none) {
        return reports.census(census -> ReportJson.of(census.status()));
    }

    private static CompletableFuture<String> nodes(Reports reports, List<String> none) {
        return reports.census(census -> ReportJson.of(census.nodes()));
    }

    private CompletableFuture<String> settings(Reports reports, List<String> none) {
        return completedFuture(ReportJson.of(
                SettingList.of(reports.localId(), reports.image().settings(), nodeCatalogue, nodeSettings)));
    }

    private static CompletableFuture<String> canStop(Reports reports, List<String> node) {
        return reports.census(census -> ReportJson.of(census.canStop(NodeNames.find(census.image(), node.get(0)))));
    }

    private static CompletableFuture<String> report(Reports reports, List<String> node) {
        if (node.isEmpty()) {
            return reports.ownReportJson();
        }
        ClusterNode named = NodeNames.find(reports.image(), node.get(0));
        return named.id() == reports.localId() ? reports.ownReportJson() : reports.reportJsonOf(named);
    }

    private Route get(String path, Permission permission, String summary, Query query) {
        return new Route(HttpMethod.GET, path, permission, summary, arguments -> answer(query, arguments));
    }

    private CompletableFuture<Reply> answer(Query query, List<String> arguments) {
        Reports reports = source;
        if (reports == null || !reports.image().isFormed()) {
            return completedFuture(Reply.problem(
                    HttpResponseStatus.SERVICE_UNAVAILABLE,
                    "This node is stopping, or has not found its cluster yet. See its log, or ask another node."));
        }
        return reports.admit(() -> query.json(reports, arguments))
                .thenApply(json -> Reply.ok("application/json", json + "\n"))
                .exceptionally(ClusterApi::problem);
    }

    private static Reply problem(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause instanceof Unanswered refusal) {
            return Reply.problem(refusal.status(), String.valueOf(refusal.getMessage()));
        }
        throw new CompletionException(cause);
    }
}
