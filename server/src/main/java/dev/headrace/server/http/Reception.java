package dev.headrace.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a request from a client goes through before it has a route: its Host is checked, and then its login. A probe
 * skips both, since an orchestrator calls it by any name and with no secret.
 *
 * @param login gives the request with its caller, or fails with a {@link Problem}
 */
record Reception(RouteTable table, ExpectedHosts hosts, Function<Received, CompletableFuture<Received>> login) {
    private static final Logger LOG = LoggerFactory.getLogger(Reception.class);
    private static final List<String> PROBES = List.of("/healthz", "/readyz");

    static Reception plain(RouteTable table) {
        return new Reception(table, new ExpectedHosts(List.of()), CompletableFuture::completedFuture);
    }

    /** The future never fails. */
    CompletableFuture<Reply> answer(Received received) {
        if (PROBES.contains(RouteTable.pathOf(received.head().uri()))) {
            return table.answer(received);
        }
        return completedFuture(received)
                .thenCompose(same -> {
                    hosts.check(received.head().headers());
                    return login.apply(received);
                })
                .thenCompose(table::answer)
                .exceptionally(failure -> {
                    if (failure.getCause() instanceof Problem problem) {
                        return Reply.problem(problem);
                    }
                    LOG.error("The check of a login over HTTP failed", failure);
                    return Reply.failed();
                })
                .thenApply(reply ->
                        received.head().headers().contains("x-requested-with") ? reply.withoutDialog() : reply);
    }
}
