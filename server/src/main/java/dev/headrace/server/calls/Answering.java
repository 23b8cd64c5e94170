package dev.headrace.server.calls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.cluster.format.FormatException;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.server.calls.NodeCalls.Answerer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The answering end of one link. Answers leave as they are ready, in any order. The service's loop owns it. */
final class Answering implements Link.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Answering.class);

    private final Map<Byte, Answerer> answerers;
    private final Scheduler loop;
    private @Nullable Link link;
    private int openCalls;

    Answering(Map<Byte, Answerer> answerers, Scheduler loop) {
        this.answerers = answerers;
        this.loop = loop;
    }

    @Override
    public void opened(Link opened, Hello peer) {
        link = opened;
    }

    @Override
    public void received(ByteBuf message) {
        try {
            if (message.readableBytes() > Long.BYTES) {
                answer(message.readLong(), answerers.get(message.readByte()), ByteBufUtil.getBytes(message));
            } else if (link != null) {
                link.close();
            }
        } finally {
            message.release();
        }
    }

    private void answer(long id, @Nullable Answerer answerer, byte[] content) {
        if (answerer == null) {
            fail(id, "it does not serve this call now");
        } else if (openCalls >= NodeCalls.MAX_OPEN_CALLS) {
            fail(id, "it has too many calls waiting");
        } else {
            openCalls++;
            var unused = CompletableFuture.completedFuture(content)
                    .thenCompose(answerer)
                    .whenCompleteAsync((answer, failure) -> finish(id, answer, failure), loop);
        }
    }

    private void finish(long id, byte @Nullable [] answer, @Nullable Throwable failure) {
        openCalls--;
        if (answer == null) {
            log(failure);
            fail(id, "the call failed there, and its log says why");
        } else if (answer.length > NodeCalls.MAX_ANSWER_BYTES) {
            fail(id, "its answer is larger than " + NodeCalls.MAX_ANSWER_BYTES + " bytes");
        } else {
            send(id, true, answer);
        }
    }

    /** A call that is malformed or refused is no fault of this node's, so a stack trace would tell nothing. */
    private static void log(@Nullable Throwable failure) {
        Throwable cause = failure == null ? null : failure.getCause();
        if (cause instanceof UncheckedIOException && cause.getCause() instanceof FormatException malformed) {
            LOG.warn("A call from another node {}", malformed.getMessage());
        } else if (cause instanceof Refusal refusal) {
            LOG.warn("A call from another node was refused: {}", refusal.getMessage());
        } else {
            LOG.warn("A call from another node failed", failure);
        }
    }

    private void fail(long id, String why) {
        send(id, false, why.getBytes(UTF_8));
    }

    private void send(long id, boolean succeeded, byte[] content) {
        if (link != null) {
            link.send(
                    Unpooled.buffer(Long.BYTES + 1).writeLong(id).writeBoolean(succeeded),
                    Unpooled.wrappedBuffer(content));
            link.flush();
        }
    }

    @Override
    public void closed(Link.End end, String detail) {
        link = null;
    }
}
