package dev.headrace.server.browse;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Topic;
import dev.headrace.server.calls.Procedure;
import dev.headrace.server.filter.Expression;
import dev.headrace.server.filter.Filters;
import dev.headrace.server.groups.Coordinators.Here;
import dev.headrace.server.http.Problem;
import dev.headrace.server.http.WorkLimit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has partitions' leaders search them, and searches for other nodes. Any thread may call it. */
public final class Searches implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Searches.class);
    /** Steps that this node has taken from callers, and separately from other nodes. It bounds the thread's queue. */
    static final int MAX_UNDER_WAY = 16;

    private record Compiled(String text, Expression expression) {}

    private final Here here;
    private final Filters filters;
    private final Executor thread;
    private final WorkLimit ofCallers = new WorkLimit(MAX_UNDER_WAY, "searches");
    private final WorkLimit ofNodes = new WorkLimit(MAX_UNDER_WAY, "searches");
    /** The steps of one search follow each other. */
    private volatile @Nullable Compiled last;

    private volatile boolean closed;

    /** @param thread where it may block, without holding up consumers */
    public Searches(Here here, Filters filters, Executor thread) {
        this.here = here;
        this.filters = filters;
        this.thread = thread;
        here.calls().serve(Procedure.SEARCH, question -> ofNodes.admit(() -> searchHere(Query.decode(question))));
    }

    CompletableFuture<Findings> step(Query query, Topic topic, ClusterImage image) {
        return ofCallers.admit(() -> CompletableFuture.runAsync(() -> compile(query.where()), thread)
                .thenCompose(valid -> askLeaders(query, topic, image)));
    }

    private CompletableFuture<Findings> askLeaders(Query query, Topic topic, ClusterImage image) {
        var findings = new Findings(query);
        CompletableFuture<?> merged = completedFuture(findings);
        Map<Integer, List<RecordCalls.Position>> byLeader = query.starts().stream()
                .collect(Collectors.groupingBy(
                        start -> topic.partitions().get(start.partition()).leader()));
        for (Map.Entry<Integer, List<RecordCalls.Position>> led : byLeader.entrySet()) {
            ClusterNode node = image.node(led.getKey());
            if (node != null) {
                CompletableFuture<byte[]> answer = ask(node, query.from(led.getValue()));
                merged = merged.thenCompose(earlier -> answer.thenAcceptAsync(findings::addEncoded, thread))
                        .exceptionally(failure -> {
                            LOG.debug("Node {} did not search", node.id(), failure);
                            return null;
                        });
            }
        }
        return merged.thenApplyAsync(all -> findings, thread);
    }

    private CompletableFuture<byte[]> ask(ClusterNode node, Query query) {
        return node.id() == here.cluster().localNodeId()
                ? searchHere(query)
                : here.calls().call(node, Procedure.SEARCH, query.encode());
    }

    private CompletableFuture<byte[]> searchHere(Query query) {
        return CompletableFuture.supplyAsync(
                () -> new LocalSearch(here.replicas(), filters, query, compile(query.where()))
                        .run(() -> closed)
                        .encode(),
                thread);
    }

    private @Nullable Expression compile(String text) {
        if (closed) {
            throw Problem.notReady();
        }
        if (text.isEmpty()) {
            return null;
        }
        Compiled known = last;
        if (known == null || !known.text().equals(text)) {
            known = new Compiled(text, Expression.compile(text));
            last = known;
        }
        return known.expression();
    }

    /** Before its thread is closed, whose late tasks run on the loop that gives them. */
    @Override
    public void close() {
        closed = true;
    }
}
