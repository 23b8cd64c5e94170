package dev.headrace.server.http;

import dev.headrace.server.api.Permission;
import io.netty.handler.codec.http.HttpMethod;
import java.util.concurrent.CompletableFuture;

/**
 * One row of the route table. A GET route also answers HEAD.
 *
 * @param summary what the index says about it
 */
public record Route(HttpMethod method, String path, Permission permission, String summary, Endpoint endpoint) {
    /** Called on an event loop: work that may block goes to another thread, which completes the future. */
    @FunctionalInterface
    public interface Endpoint {
        CompletableFuture<Reply> answer();
    }
}
