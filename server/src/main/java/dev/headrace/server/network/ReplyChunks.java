package dev.headrace.server.network;

import dev.headrace.protocol.frames.FileSpan;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Semaphore;

/**
 * Hands replies to TLS a chunk at a time, each once the socket has taken the one before. So however large a reply is
 * and however slow its reader, it costs one chunk of memory. Records are copied out of the page cache, where Fetch has
 * put them for {@code sendfile}, and so wait for the disk no more than that does. The connection's event loop owns it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A close that fails leaves nothing to do.
final class ReplyChunks extends ChannelOutboundHandlerAdapter {
    static final int LARGE_BYTES = 128 * 1024;

    /** For a connection that finds every large chunk in use. Nobody waits for memory that a stalled reader holds. */
    static final int SMALL_BYTES = 8 * 1024;

    /** For a whole node. */
    static final int LARGE_CHUNKS = 64;

    /** After these, the loop's other connections get their turn. */
    private static final int CHUNKS_IN_A_ROW = 8;

    private record Part(ReferenceCounted content, ChannelPromise promise) {}

    private final Semaphore largeChunks;
    private final Queue<Part> parts = new ArrayDeque<>();
    private long queuedBytes;
    private boolean sending;

    ReplyChunks(Semaphore largeChunks) {
        this.largeChunks = largeChunks;
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        var content = (ReferenceCounted) message;
        parts.add(new Part(content, promise));
        queuedBytes += unreadBytes(content);
    }

    @Override
    public void flush(ChannelHandlerContext context) {
        if (!sending) {
            sending = true;
            send(context);
        }
    }

    private void send(ChannelHandlerContext context) {
        for (int i = 0; i < CHUNKS_IN_A_ROW; i++) {
            if (parts.isEmpty()) {
                sending = false;
                return;
            }
            ChannelPromise taken = sendChunk(context);
            if (!taken.isDone()) {
                taken.addListener(done -> context.executor().execute(() -> send(context)));
                return;
            }
        }
        context.executor().execute(() -> send(context));
    }

    private ChannelPromise sendChunk(ChannelHandlerContext context) {
        boolean large = queuedBytes > SMALL_BYTES && largeChunks.tryAcquire();
        List<ChannelPromise> finished = new ArrayList<>();
        ChannelPromise taken = context.newPromise().addListener(done -> {
            if (large) {
                largeChunks.release();
            }
            if (done.isSuccess()) {
                finished.forEach(ChannelPromise::trySuccess);
            } else {
                finished.forEach(promise -> promise.tryFailure(done.cause()));
                discard(done.cause());
                context.close();
            }
        });
        try {
            int sizeBytes = (int) Math.min(queuedBytes, large ? LARGE_BYTES : SMALL_BYTES);
            context.writeAndFlush(fill(context, sizeBytes, finished), taken);
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            context.fireExceptionCaught(e);
            taken.tryFailure(e);
        }
        return taken;
    }

    private ByteBuf fill(ChannelHandlerContext context, int sizeBytes, List<ChannelPromise> finished)
            throws IOException {
        ByteBuf chunk = context.alloc().directBuffer(sizeBytes, sizeBytes);
        try {
            while (!parts.isEmpty()
                    && (chunk.isWritable() || unreadBytes(parts.element().content()) == 0)) {
                ReferenceCounted content = parts.element().content();
                int length = (int) Math.min(unreadBytes(content), chunk.writableBytes());
                if (content instanceof FileSpan span) {
                    span.readInto(chunk, length);
                } else {
                    chunk.writeBytes((ByteBuf) content, length);
                }
                queuedBytes -= length;
                if (unreadBytes(content) == 0) {
                    content.release();
                    finished.add(parts.remove().promise());
                }
            }
            return chunk.retain();
        } finally {
            chunk.release();
        }
    }

    private static long unreadBytes(ReferenceCounted content) {
        return content instanceof FileSpan span ? span.unreadBytes() : ((ByteBuf) content).readableBytes();
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        discard(new ClosedChannelException());
    }

    private void discard(Throwable cause) {
        List<Part> dropped = List.copyOf(parts);
        parts.clear();
        queuedBytes = 0;
        for (Part part : dropped) {
            part.content().release();
            part.promise().tryFailure(cause);
        }
    }
}
