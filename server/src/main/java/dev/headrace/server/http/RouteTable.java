package dev.headrace.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.server.api.Permission;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the route for a request. Immutable. */
final class RouteTable {
    private static final Logger LOG = LoggerFactory.getLogger(RouteTable.class);

    private final List<Route> routes;
    private final Executor worker;
    private final Supplier<Audit> audit;
    private final Supplier<ClusterImage> images;

    RouteTable(List<Route> routes, Executor worker, Supplier<Audit> audit, Supplier<ClusterImage> images) {
        this.images = images;
        this.audit = audit;
        this.worker = worker;
        this.routes = List.copyOf(routes);
    }

    List<Route> routes() {
        return routes;
    }

    /** The future never fails: every failure becomes a problem reply. */
    CompletableFuture<Reply> answer(Received received) {
        HttpMethod method = received.head().method();
        String path = pathOf(received.head().uri());
        HttpMethod wanted = method.equals(HttpMethod.HEAD) ? HttpMethod.GET : method;
        var allowed = new ArrayList<String>();
        for (Route route : routes) {
            Map<String, String> arguments = route.match(path);
            if (arguments == null) {
                continue;
            }
            if (route.method().equals(wanted)) {
                return call(route, new Request(received, route, arguments, audit));
            }
            allowed.add(
                    route.method().equals(HttpMethod.GET)
                            ? "GET, HEAD"
                            : route.method().name());
        }
        if (allowed.isEmpty()) {
            List<String> paths = routes.stream().map(Route::path).distinct().toList();
            String served = paths.contains(Route.API) ? "what " + Route.API + " lists" : String.join(", ", paths);
            return completedFuture(Reply.problem(
                    HttpResponseStatus.NOT_FOUND,
                    "Nothing is served at " + Text.quote(path) + ". This port serves " + served + "."));
        }
        String methods = String.join(", ", allowed);
        return completedFuture(Reply.problem(HttpResponseStatus.METHOD_NOT_ALLOWED, path + " takes " + methods + ".")
                .withHeader("allow", methods));
    }

    /** Probes stay on the event loop, so that they never wait behind the API, and their callers may add any query. */
    private CompletableFuture<Reply> call(Route route, Request request) {
        boolean api = route.path().startsWith(Route.API);
        Executor thread = api ? worker : Runnable::run;
        return completedFuture(request)
                .thenComposeAsync(
                        same -> {
                            if (!route.isReadOnly()) {
                                // First, since a 401 would have the browser ask its user for a password.
                                CrossSite.check(request.received().head().headers());
                            }
                            authorize(route, request, api);
                            if (api || !route.isReadOnly()) {
                                request.check();
                            }
                            return route.resource().answer(request);
                        },
                        thread)
                .thenApply(request::answered)
                .exceptionally(failure -> refusal(request, failure))
                .thenApplyAsync(Reply::written, thread)
                .exceptionally(bug -> failed(route, bug));
    }

    private void authorize(Route route, Request request, boolean api) {
        if (route.permission() instanceof Permission.Anyone) {
            return;
        }
        ClusterImage image = images.get();
        if (api && !image.isFormed()) {
            // Nobody knows yet whether this cluster asks for a login.
            throw Problem.notReady();
        }
        request.authorize(image);
    }

    private static Reply refusal(Request request, Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause instanceof Refusal refusal) {
            request.refused(refusal);
            return Reply.problem(Problem.of(refusal));
        }
        throw new CompletionException(cause);
    }

    private static Reply failed(Route route, Throwable cause) {
        LOG.error("{} {} failed", route.method(), route.path(), cause);
        return Reply.failed();
    }

    /** Proxies may send the whole URL as the target (RFC 9112, 3.2.2). */
    static String pathOf(String target) {
        String path = new QueryStringDecoder(target).rawPath();
        int scheme = path.indexOf("://");
        if (path.startsWith("/") || scheme < 0) {
            return path;
        }
        int slash = path.indexOf('/', scheme + "://".length());
        return slash < 0 ? "/" : path.substring(slash);
    }
}
