package dev.headrace.server.http;

import dev.headrace.server.api.Permission;
import io.netty.handler.codec.http.HttpMethod;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/**
 * One row of the route table. A GET route also answers HEAD.
 *
 * @param path a segment in braces stands for any one segment
 * @param query the names of the parameters that it takes; any other is refused
 * @param action the name of what it changes in the audit log, such as {@code node.drain}; null if it administers nothing
 * @param summary what the index says about it
 * @param shapes null if it does not answer in JSON
 */
public record Route(
        HttpMethod method,
        String path,
        List<String> query,
        Permission permission,
        @Nullable String action,
        String summary,
        Resource resource,
        @Nullable Shapes shapes) {
    public static final String API = "/api/v1";

    public Route {
        if (permission instanceof Permission.Needs needs
                && needs.resource() != ResourceType.CLUSTER
                && !path.contains("{" + argumentFor(needs, path) + "}")) {
            throw new IllegalArgumentException(
                    path + " does not name its " + needs.resource() + "; see Permission.onEach");
        }
        if (action == null && Permission.administers(permission) && !method.equals(HttpMethod.GET)) {
            throw new IllegalArgumentException(path + " administers, but names no action for the audit log");
        }
    }

    public static Route get(String path, Permission permission, String summary, Resource resource) {
        return new Route(HttpMethod.GET, path, List.of(), permission, null, summary, resource, null);
    }

    /** What clients do in their ordinary work, which is not for the audit log. */
    public static Route work(HttpMethod method, String path, Permission permission, String summary, Resource resource) {
        return new Route(method, path, List.of(), permission, null, summary, resource, null);
    }

    /** An administrative change. */
    public static Route change(
            HttpMethod method, String path, Permission permission, String action, String summary, Resource resource) {
        return new Route(method, path, List.of(), permission, action, summary, resource, null);
    }

    public Route withQuery(String... names) {
        return new Route(method, path, List.of(names), permission, action, summary, resource, shapes);
    }

    /** With the records that it reads its body as, and answers with. */
    public Route shaped(@Nullable Class<? extends Record> body, Class<? extends Record> reply) {
        return new Route(method, path, query, permission, action, summary, resource, new Shapes(body, reply));
    }

    /** The same, for one that reads no body. */
    public Route giving(Class<? extends Record> reply) {
        return shaped(null, reply);
    }

    /** The name in braces that stands for the resource on which the right is needed. */
    static String argumentFor(Permission.Needs needs, String path) {
        return needs.resource() == ResourceType.TOPIC && path.contains("{view}")
                ? "view"
                : needs.resource().name().toLowerCase(Locale.ROOT);
    }

    boolean isReadOnly() {
        return method.equals(HttpMethod.GET);
    }

    /** The segments of a request's path by the names in braces that they stand for, still encoded; null if it is another. */
    @Nullable
    Map<String, String> match(String requested) {
        String[] pattern = path.split("/", -1);
        String[] segments = requested.split("/", -1);
        if (pattern.length != segments.length) {
            return null;
        }
        var arguments = new LinkedHashMap<String, String>();
        for (int i = 0; i < pattern.length; i++) {
            if (pattern[i].startsWith("{") && !segments[i].isEmpty()) {
                arguments.put(pattern[i].substring(1, pattern[i].length() - 1), segments[i]);
            } else if (!pattern[i].equals(segments[i])) {
                return null;
            }
        }
        return arguments;
    }

    /** What answers a route. */
    @FunctionalInterface
    public interface Resource {
        /**
         * Called on the HTTP worker if the path is under {@link #API} and otherwise on an event loop; it blocks neither.
         * The future may complete on any thread. A {@link dev.headrace.protocol.Refusal}, thrown or as its failure,
         * becomes a {@link Problem}.
         */
        CompletableFuture<Reply> answer(Request request);
    }
}
