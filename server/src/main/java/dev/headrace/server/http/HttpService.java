package dev.headrace.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.server.api.Permission;
import dev.headrace.server.metrics.Metrics;
import dev.headrace.server.network.Complaints;
import dev.headrace.server.network.Lobby;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.apache.kafka.common.acl.AclOperation;

/** What one port serves over HTTP. Every route declares the permission that it needs. */
public final class HttpService {
    /** The cluster as a port sees it that asks for no login. */
    private static final ClusterImage OPEN = ClusterImage.unpopulated("", "", 1);

    private final RouteTable table;
    private final Reception reception;
    private final Semaphore roomForBodies = new Semaphore(Bodies.MAX_HELD_BYTES);
    private final Lobby halfSent = new Lobby(
            RequestDecoder.MAX_HALF_SENT,
            new Complaints("HTTP"),
            "too many requests are half sent, and its own is the oldest from the address with the most");

    /** For a port whose routes administer nothing. */
    HttpService(List<Route> routes) {
        this(routes, Runnable::run, () -> {
            throw Problem.notReady();
        });
    }

    HttpService(List<Route> routes, Executor worker, Supplier<Audit> audit) {
        this(routes, worker, audit, () -> OPEN);
    }

    HttpService(List<Route> routes, Executor worker, Supplier<Audit> audit, Supplier<ClusterImage> images) {
        this(Reception.plain(new RouteTable(routes, worker, audit, images)));
    }

    private HttpService(Reception reception) {
        this.table = reception.table();
        this.reception = reception;
    }

    /**
     * Everything, for a port that is shared with the Kafka protocol.
     *
     * @param worker calls the API's routes and reads and writes their JSON. A connection has one task there at a time
     * @param audit throws {@link Problem#notReady} while the node cannot make changes
     * @param images by which callers are judged; one that is not formed while the node cannot tell
     */
    public static HttpService forClientPort(
            Probe health,
            Probe readiness,
            Metrics metrics,
            List<Route> api,
            Executor worker,
            Supplier<Audit> audit,
            Supplier<ClusterImage> images) {
        var listed = new ArrayList<>(operations(health, readiness, metrics::scrape));
        listed.addAll(api);
        var routes = new ArrayList<>(listed);
        routes.addAll(new Console(worker).routes());
        routes.add(Route.get(Route.API, Permission.ANYONE, "This index", request -> completedFuture(index(listed))));
        routes.add(Route.get(
                OpenApi.PATH,
                Permission.ANYONE,
                "The same in OpenAPI",
                request -> completedFuture(Reply.jsonText(OpenApi.of(listed)))));
        return new HttpService(routes, worker, audit, images);
    }

    /** Only what an orchestrator and a metrics scraper need. */
    public static HttpService forOpsPort(Probe health, Probe readiness, Supplier<CompletableFuture<String>> scrape) {
        return new HttpService(operations(health, readiness, scrape));
    }

    /** The same service, for further names than {@code localhost} and IP addresses. */
    public HttpService answeringTo(ExpectedHosts hosts) {
        return new HttpService(new Reception(table, hosts, reception.login()));
    }

    /** The same service, which reads the Authorization header. */
    public HttpService withLogins(HttpLogins logins) {
        return new HttpService(new Reception(table, reception.hosts(), logins::admit));
    }

    /** Answers a call that another node took; see {@link Relay}. */
    public CompletableFuture<byte[]> answerRelayed(byte[] call) {
        return table.answer(Relay.unpackCall(call)).thenApply(Relay::pack);
    }

    public List<Route> routes() {
        return table.routes();
    }

    /**
     * Adds the HTTP handlers at the end of the pipeline. They take over the channel's auto-read setting, close it when
     * idle, and handle its exceptions. Bytes that were already read must be passed on afterwards.
     */
    public void install(ChannelPipeline pipeline) {
        HttpConnection.install(pipeline, reception, new Bodies(roomForBodies), halfSent);
    }

    private static List<Route> operations(Probe health, Probe readiness, Supplier<CompletableFuture<String>> scrape) {
        return List.of(
                probe("/healthz", "200 while this node works, 503 when it needs a restart", health),
                probe("/readyz", "200 while this node serves clients, else 503", readiness),
                Route.get(
                        "/metrics",
                        Permission.onCluster(AclOperation.DESCRIBE),
                        "Metrics for Prometheus",
                        request -> scrape.get().thenApply(text -> Reply.ok(Metrics.CONTENT_TYPE, text))));
    }

    private static Route probe(String path, String summary, Probe probe) {
        return Route.get(
                path,
                Permission.ANYONE,
                summary,
                request -> completedFuture(probe.failure()
                        .map(reason -> Reply.problem(HttpResponseStatus.SERVICE_UNAVAILABLE, reason))
                        .orElseGet(() -> Reply.text("ok\n"))));
    }

    private static Reply index(List<Route> routes) {
        var text = new StringBuilder("Headrace. Kafka clients connect to this same port. The console is at /, and "
                + OpenApi.PATH + " describes these:\n\n");
        for (Route route : routes) {
            text.append(String.format(Locale.ROOT, "%-40s %s", route.method() + " " + route.path(), route.summary()))
                    .append('\n');
        }
        return Reply.text(text.toString());
    }
}
