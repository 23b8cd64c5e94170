package dev.headrace.server.calls;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.protocol.peer.Peers;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;

/**
 * This node's calls to others, and theirs to it. A call is an id (8 bytes), a procedure's code (1) and its content; an
 * answer is the id, whether it succeeded (1) and its content or the reason. Any thread may call; the links belong to
 * the service's loop.
 */
public final class NodeCalls {
    /** Further calls to a node fail at once while this many, or this many bytes of them, are unanswered. */
    static final int MAX_OPEN_CALLS = 20_000;

    static final int MAX_OPEN_BYTES = 32 << 20;
    /** A larger answer fails its call. */
    static final int MAX_ANSWER_BYTES = 32 << 20;

    /** It is called on the loop, so it must not block. Its future may complete on any thread. */
    public interface Answerer extends Function<byte[], CompletableFuture<byte[]>> {}

    private record Destination(int nodeId, Endpoint address) {}

    private final Peers peers;
    private final Map<Byte, Answerer> answerers = new ConcurrentHashMap<>();
    private final Map<Destination, Calling> links = new HashMap<>();

    public NodeCalls(Peers peers) {
        this.peers = peers;
        peers.loop().execute(() -> peers.accept(() -> new Answering(answerers, peers.loop())));
    }

    public void serve(Procedure procedure, Answerer answerer) {
        answerers.put(procedure.code(), answerer);
    }

    /**
     * The future completes on the loop. It fails with an {@link IOException} that says why, or, after the procedure's
     * time, with a {@link java.util.concurrent.TimeoutException}. Either way the call may have been carried out.
     */
    public CompletableFuture<byte[]> call(ClusterNode node, Procedure procedure, byte[] content) {
        var answer = new CompletableFuture<byte[]>();
        var destination = new Destination(node.id(), node.addresses().peer());
        try {
            peers.loop()
                    .execute(
                            () -> links.computeIfAbsent(destination, this::dial).call(procedure, content, answer));
        } catch (RejectedExecutionException stopped) {
            answer.completeExceptionally(new IOException("this node is stopping", stopped));
        }
        return answer;
    }

    private Calling dial(Destination to) {
        var calling = new Calling(to.nodeId(), peers.loop(), ended -> links.remove(to, ended));
        peers.dial(to.address().host(), to.address().port(), calling);
        return calling;
    }
}
