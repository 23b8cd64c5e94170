package dev.headrace.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.protocol.Text;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the route for a request. Immutable. */
final class RouteTable {
    private static final Logger LOG = LoggerFactory.getLogger(RouteTable.class);

    private final List<Route> routes;

    RouteTable(List<Route> routes) {
        this.routes = List.copyOf(routes);
    }

    List<Route> routes() {
        return routes;
    }

    /** The future never fails: every failure becomes a problem reply. */
    CompletableFuture<Reply> answer(HttpMethod method, String target) {
        String path = pathOf(target);
        HttpMethod wanted = method.equals(HttpMethod.HEAD) ? HttpMethod.GET : method;
        var allowed = new ArrayList<String>();
        for (Route route : routes) {
            List<String> arguments = route.match(path);
            if (arguments == null) {
                continue;
            }
            if (route.method().equals(wanted)) {
                return call(route, arguments);
            }
            allowed.add(
                    route.method().equals(HttpMethod.GET)
                            ? "GET, HEAD"
                            : route.method().name());
        }
        if (allowed.isEmpty()) {
            String served = routes.stream().map(Route::path).distinct().collect(Collectors.joining(", "));
            return completedFuture(Reply.problem(
                    HttpResponseStatus.NOT_FOUND,
                    "Nothing is served at " + Text.quote(path) + ". This port serves " + served + "."));
        }
        String methods = String.join(", ", allowed);
        return completedFuture(Reply.problem(HttpResponseStatus.METHOD_NOT_ALLOWED, path + " takes " + methods + ".")
                .withHeader("allow", methods));
    }

    private static CompletableFuture<Reply> call(Route route, List<String> encoded) {
        List<String> arguments;
        try {
            // In a path, unlike a query, a plus is itself.
            arguments = encoded.stream()
                    .map(segment -> QueryStringDecoder.decodeComponent(segment.replace("+", "%2B")))
                    .toList();
        } catch (IllegalArgumentException e) {
            return completedFuture(Reply.problem(
                    HttpResponseStatus.BAD_REQUEST, "The path has a malformed escape. Write a percent sign as %25."));
        }
        try {
            return route.resource().answer(arguments).exceptionally(cause -> failed(route, cause));
        } catch (RuntimeException e) {
            return completedFuture(failed(route, e));
        }
    }

    private static Reply failed(Route route, Throwable cause) {
        LOG.error("{} {} failed", route.method(), route.path(), cause);
        return Reply.problem(HttpResponseStatus.INTERNAL_SERVER_ERROR, "The request failed; the node's log says why.");
    }

    /** Proxies may send the whole URL as the target (RFC 9112, 3.2.2). */
    private static String pathOf(String target) {
        String path = new QueryStringDecoder(target).rawPath();
        int scheme = path.indexOf("://");
        if (path.startsWith("/") || scheme < 0) {
            return path;
        }
        int slash = path.indexOf('/', scheme + "://".length());
        return slash < 0 ? "/" : path.substring(slash);
    }
}
