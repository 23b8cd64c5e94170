package dev.headrace.server.calls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The calling end of one link, and the calls that it has not had answered. The service's loop owns it. */
final class Calling implements Link.Listener {
    /** A link that has brought nothing for this long, while a call ran out of time, is given up for a new one. */
    static final long SILENCE_MS = 30_000;

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Call(
            Procedure procedure, byte[] content, CompletableFuture<byte[]> answer, Scheduler.Timer deadline) {}

    private final int nodeId;
    private final Scheduler loop;
    private final Consumer<Calling> onEnd;
    private final Map<Long, Call> open = new LinkedHashMap<>();
    private @Nullable Link link;
    private long openBytes;
    private long nextId;
    private long heardAtMs;

    Calling(int nodeId, Scheduler loop, Consumer<Calling> onEnd) {
        this.nodeId = nodeId;
        this.loop = loop;
        this.onEnd = onEnd;
    }

    void call(Procedure procedure, byte[] content, CompletableFuture<byte[]> answer) {
        if (open.size() >= NodeCalls.MAX_OPEN_CALLS || openBytes + content.length > NodeCalls.MAX_OPEN_BYTES) {
            answer.completeExceptionally(new IOException("too many calls to it are waiting"));
            return;
        }
        long id = nextId++;
        var call = new Call(procedure, content, answer, loop.schedule(procedure.timeoutMs(), () -> timeOut(id)));
        open.put(id, call);
        openBytes += content.length;
        if (link != null) {
            send(link, id, call);
            link.flush();
        }
    }

    private static void send(Link link, long id, Call call) {
        ByteBuf head = Unpooled.buffer(Long.BYTES + 1)
                .writeLong(id)
                .writeByte(call.procedure().code());
        link.send(head, Unpooled.wrappedBuffer(call.content()));
    }

    @Override
    public void opened(Link opened, Hello peer) {
        link = opened;
        heardAtMs = loop.monotonicMs();
        if (peer.nodeId() == nodeId) {
            open.forEach((id, call) -> send(opened, id, call));
            opened.flush();
        } else {
            end("node " + peer.nodeId() + " has its address now");
        }
    }

    @Override
    public void received(ByteBuf message) {
        try {
            heardAtMs = loop.monotonicMs();
            if (message.readableBytes() <= Long.BYTES) {
                end("its answer is malformed");
                return;
            }
            Call call = take(message.readLong());
            if (call != null && message.readBoolean()) {
                call.answer().complete(ByteBufUtil.getBytes(message));
            } else if (call != null) {
                call.answer().completeExceptionally(new IOException(message.toString(UTF_8)));
            }
        } finally {
            message.release();
        }
    }

    @Override
    public void closed(Link.End end, String detail) {
        link = null;
        end(detail);
    }

    private void timeOut(long id) {
        Call call = take(id);
        if (call != null) {
            long waitedMs = call.procedure().timeoutMs();
            call.answer().completeExceptionally(new TimeoutException("no answer within " + waitedMs + " ms"));
        }
        if (link != null && loop.monotonicMs() - heardAtMs >= SILENCE_MS) {
            end("the link has fallen silent");
        }
    }

    private @Nullable Call take(long id) {
        Call call = open.remove(id);
        if (call != null) {
            call.deadline().cancel();
            openBytes -= call.content().length;
        }
        return call;
    }

    private void end(String why) {
        onEnd.accept(this);
        if (link != null) {
            link.close();
        }
        List<Call> lost = List.copyOf(open.values());
        open.clear();
        for (Call call : lost) {
            call.deadline().cancel();
            call.answer().completeExceptionally(new IOException(why));
        }
    }
}
