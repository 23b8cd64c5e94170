package dev.headrace.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.server.api.Permission;
import dev.headrace.server.metrics.Metrics;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.acl.AclOperation;

/** What one port serves over HTTP. Every route declares the permission that it needs. */
public final class HttpService {
    private final RouteTable table;

    HttpService(List<Route> routes) {
        this.table = new RouteTable(routes);
    }

    /** Everything, for a port that is shared with the Kafka protocol. */
    public static HttpService forClientPort(Probe health, Probe readiness, Metrics metrics, List<Route> api) {
        var listed = new ArrayList<>(operations(health, readiness, metrics));
        listed.addAll(api);
        var routes = new ArrayList<>(listed);
        routes.add(
                0,
                new Route(HttpMethod.GET, "/", Permission.ANYONE, "This index", () -> completedFuture(index(listed))));
        return new HttpService(routes);
    }

    /** Only what an orchestrator and a metrics scraper need. */
    public static HttpService forOpsPort(Probe health, Probe readiness, Metrics metrics) {
        return new HttpService(operations(health, readiness, metrics));
    }

    public List<Route> routes() {
        return table.routes();
    }

    /**
     * Adds the HTTP handlers at the end of the pipeline. They take over the channel's auto-read setting, close it when
     * idle, and handle its exceptions. Bytes that were already read must be passed on afterwards.
     */
    public void install(ChannelPipeline pipeline) {
        HttpConnection.install(pipeline, table);
    }

    private static List<Route> operations(Probe health, Probe readiness, Metrics metrics) {
        return List.of(
                probe("/healthz", "200 while this node works, 503 when it needs a restart", health),
                probe("/readyz", "200 while this node serves clients, else 503", readiness),
                new Route(
                        HttpMethod.GET,
                        "/metrics",
                        Permission.onCluster(AclOperation.DESCRIBE),
                        "Metrics for Prometheus",
                        () -> metrics.scrape().thenApply(text -> Reply.ok(Metrics.CONTENT_TYPE, text))));
    }

    private static Route probe(String path, String summary, Probe probe) {
        return new Route(
                HttpMethod.GET,
                path,
                Permission.ANYONE,
                summary,
                () -> completedFuture(probe.failure()
                        .map(reason -> Reply.problem(HttpResponseStatus.SERVICE_UNAVAILABLE, reason))
                        .orElseGet(() -> Reply.text("ok\n"))));
    }

    private static Reply index(List<Route> routes) {
        var text = new StringBuilder("Headrace. Kafka clients connect to this same port.\n\n");
        for (Route route : routes) {
            text.append(String.format(Locale.ROOT, "%s %-30s %s", route.method(), route.path(), route.summary()))
                    .append('\n');
        }
        return Reply.text(text.toString());
    }
}
