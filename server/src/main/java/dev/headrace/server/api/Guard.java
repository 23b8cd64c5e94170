package dev.headrace.server.api;

import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.ApiMessage;

/**
 * Stands before a handler whose requests name topics, groups or transactional ids. It answers what the caller has no right
 * to, and lets the handler see only the rest. A caller whose rights are unlimited never meets it.
 */
@FunctionalInterface
public interface Guard<Q extends ApiMessage, R extends ApiMessage> {
    /** Called as {@link Handler#handle} is. It may change the request. */
    CompletableFuture<R> answer(Q request, Check<Q, R> check);
}
