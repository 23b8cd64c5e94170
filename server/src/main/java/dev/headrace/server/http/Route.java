package dev.headrace.server.http;

import dev.headrace.server.api.Permission;
import io.netty.handler.codec.http.HttpMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One row of the route table. A GET route also answers HEAD.
 *
 * @param path a segment in braces stands for any one segment
 * @param summary what the index says about it
 */
public record Route(HttpMethod method, String path, Permission permission, String summary, Resource resource) {
    /** A route whose path has no variable part. */
    public Route(HttpMethod method, String path, Permission permission, String summary, Endpoint endpoint) {
        this(method, path, permission, summary, arguments -> endpoint.answer());
    }

    /** The segments of a request's path that stand where this one has braces, still encoded; null if it is another. */
    @Nullable
    List<String> match(String requested) {
        String[] pattern = path.split("/", -1);
        String[] segments = requested.split("/", -1);
        if (pattern.length != segments.length) {
            return null;
        }
        var arguments = new ArrayList<String>();
        for (int i = 0; i < pattern.length; i++) {
            if (pattern[i].startsWith("{") && !segments[i].isEmpty()) {
                arguments.add(segments[i]);
            } else if (!pattern[i].equals(segments[i])) {
                return null;
            }
        }
        return arguments;
    }

    /** An {@link Endpoint} that is given the variable segments of the path, decoded. */
    @FunctionalInterface
    public interface Resource {
        CompletableFuture<Reply> answer(List<String> arguments);
    }

    /** Called on an event loop: work that may block goes to another thread, which completes the future. */
    @FunctionalInterface
    public interface Endpoint {
        CompletableFuture<Reply> answer();
    }
}
