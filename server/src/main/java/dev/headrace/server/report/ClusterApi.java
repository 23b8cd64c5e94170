package dev.headrace.server.report;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.controller.SettingsAdmin;
import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.server.api.Permission;
import dev.headrace.server.http.Json;
import dev.headrace.server.http.Problem;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Request;
import dev.headrace.server.http.Route;
import dev.headrace.server.http.Serving;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;

/** The routes that describe the cluster and its nodes, and the permission that each needs. Any thread may call it. */
record ClusterApi(Catalogue nodeCatalogue, Settings nodeSettings, Serving<Reports> source) {
    private static final Permission DESCRIBE = Permission.onCluster(AclOperation.DESCRIBE);
    private static final Permission DESCRIBE_CONFIGS = Permission.onCluster(AclOperation.DESCRIBE_CONFIGS);
    private static final Permission ALTER_CONFIGS = Permission.onCluster(AclOperation.ALTER_CONFIGS);

    /** Runs on the worker, and gives JSON. */
    private interface Query {
        CompletableFuture<String> json(Reports reports, Request request);
    }

    List<Route> routes() {
        return List.of(
                get("/api/v1/cluster", DESCRIBE, "The cluster's health", ClusterApi::status)
                        .giving(ClusterStatus.class),
                get("/api/v1/cluster/settings", DESCRIBE_CONFIGS, "Settings and their sources", this::settings)
                        .giving(SettingList.class),
                Route.change(
                                HttpMethod.POST,
                                "/api/v1/cluster/settings",
                                ALTER_CONFIGS,
                                SettingsAdmin.ALTER_CLUSTER,
                                "Set and unset settings",
                                new SettingChanges(nodeCatalogue))
                        .shaped(SettingChanges.Change.class, SettingChanges.Change.class),
                get("/api/v1/audit", DESCRIBE, "Who changed what", ClusterApi::audit)
                        .withQuery(AuditQuery.PARAMETERS.toArray(String[]::new))
                        .giving(AuditList.class),
                get("/api/v1/nodes", DESCRIBE, "The nodes", ClusterApi::nodes).giving(NodeList.class),
                get("/api/v1/nodes/{node}/can-stop", DESCRIBE, "Whether a node can stop now", ClusterApi::canStop)
                        .giving(StopVerdict.class),
                get("/api/v1/nodes/{node}/report", DESCRIBE, "A node's Raft state and replicas", ClusterApi::report)
                        .giving(NodeReport.class),
                get(
                                "/api/v1/report",
                                DESCRIBE,
                                "This node's Raft state and replicas",
                                (reports, request) -> reports.ownReportJson())
                        .giving(NodeReport.class));
    }

    private static CompletableFuture<String> status(Reports reports, Request request) {
        return reports.statusJson();
    }

    private static CompletableFuture<String> audit(Reports reports, Request request) {
        AuditQuery query = AuditQuery.of(request);
        return reports.census(census -> Json.write(query.answer(census)));
    }

    private static CompletableFuture<String> nodes(Reports reports, Request request) {
        return reports.census(census -> Json.write(census.nodes()));
    }

    private CompletableFuture<String> settings(Reports reports, Request request) {
        return completedFuture(
                Json.write(SettingList.of(reports.localId(), reports.image().settings(), nodeCatalogue, nodeSettings)));
    }

    private static CompletableFuture<String> canStop(Reports reports, Request request) {
        return reports.census(
                census -> Json.write(census.canStop(NodeNames.find(census.image(), request.argument("node")))));
    }

    private static CompletableFuture<String> report(Reports reports, Request request) {
        ClusterNode named = NodeNames.find(reports.image(), request.argument("node"));
        return named.id() == reports.localId() ? reports.ownReportJson() : reports.reportJsonOf(named);
    }

    private Route get(String path, Permission permission, String summary, Query query) {
        return Route.get(path, permission, summary, request -> answer(query, request));
    }

    private CompletableFuture<Reply> answer(Query query, Request request) {
        Reports reports = source.get();
        if (!reports.image().isFormed()) {
            throw Problem.notReady();
        }
        return reports.admit(() -> query.json(reports, request)).thenApply(Reply::jsonText);
    }
}
