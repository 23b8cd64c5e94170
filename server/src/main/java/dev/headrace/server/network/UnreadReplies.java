package dev.headrace.server.network;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The node's memory for replies, Kafka's and HTTP's, that a socket would not take at once. Waiting for room would let
 * clients that never read stop everyone. So when it is overdrawn, those that have held the most for the longest are cut
 * off. Any thread may use it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write's promise tells its outcome; a failed close leaves nothing.
final class UnreadReplies {
    /** The objects around each buffer, or around records that stay in their file. */
    static final int PART_OVERHEAD_BYTES = 256;

    private record Backlog(long sizeBytes, long sinceNanos) {
        double weight(long nowNanos) {
            return (double) sizeBytes * (nowNanos - sinceNanos + 1);
        }
    }

    private final long capacityBytes;
    private final LongSupplier nanoClock;
    private final Traffic traffic;
    private final Map<Channel, Backlog> backlogs = new HashMap<>();
    private final Complaints complaints = new Complaints("unread");

    UnreadReplies(long capacityBytes, LongSupplier nanoClock, Traffic traffic) {
        this.capacityBytes = capacityBytes;
        this.nanoClock = nanoClock;
        this.traffic = traffic;
    }

    /**
     * Counts what the handlers that are added after this call write. So that whole replies count, call it again once a
     * handler has been added that passes them on in pieces.
     */
    void meter(ChannelPipeline pipeline) {
        if (pipeline.get(Meter.class) != null) {
            pipeline.remove(Meter.class);
        }
        pipeline.addLast(new Meter());
    }

    /** Returns those that must make way. The newest reply never does, so one of any size can be sent. */
    private synchronized List<Channel> hold(Channel channel, long sizeBytes) {
        long nowNanos = nanoClock.getAsLong();
        backlogs.merge(
                channel,
                new Backlog(sizeBytes, nowNanos),
                (earlier, added) -> new Backlog(earlier.sizeBytes() + sizeBytes, earlier.sinceNanos()));
        traffic.addUnreadReplyBytes(sizeBytes);
        var evicted = new ArrayList<Channel>();
        // However large it is, it leaves the others half, or one such reply would cut off every reader.
        long excessBytes = Math.max(0, sizeBytes - capacityBytes / 2);
        while (traffic.unreadReplyBytes() - excessBytes > capacityBytes) {
            Channel worst = heaviestBesides(channel, nowNanos);
            if (worst == null) {
                break;
            }
            release(worst, Long.MAX_VALUE);
            evicted.add(worst);
        }
        return evicted;
    }

    private @Nullable Channel heaviestBesides(Channel spared, long nowNanos) {
        Channel heaviest = null;
        double most = 0;
        for (Map.Entry<Channel, Backlog> entry : backlogs.entrySet()) {
            double weight = entry.getValue().weight(nowNanos);
            if (weight > most && !entry.getKey().equals(spared)) {
                heaviest = entry.getKey();
                most = weight;
            }
        }
        return heaviest;
    }

    private synchronized void release(Channel channel, long sizeBytes) {
        Backlog backlog = backlogs.remove(channel);
        if (backlog == null) {
            return;
        }
        traffic.addUnreadReplyBytes(-Math.min(sizeBytes, backlog.sizeBytes()));
        if (backlog.sizeBytes() > sizeBytes) {
            // The client is reading, so its age starts again.
            backlogs.put(channel, new Backlog(backlog.sizeBytes() - sizeBytes, nanoClock.getAsLong()));
        }
    }

    private void cutOff(Channel channel) {
        traffic.dropped();
        complaints.about(
                channel.remoteAddress(),
                "replies that clients have not read are over queued.max.response.bytes (" + capacityBytes
                        + "); raise it if those clients are only slow");
        if (channel.eventLoop().inEventLoop()) {
            reset(channel);
        } else {
            channel.eventLoop().execute(() -> reset(channel));
        }
    }

    private static void reset(Channel channel) {
        ChannelHandlerContext first = channel.pipeline().firstContext();
        if (first != null && channel.isOpen()) {
            // Or the kernel would go on holding its part of the replies.
            channel.config().setOption(ChannelOption.SO_LINGER, 0);
            // Past every handler, since TLS would wait to say goodbye.
            first.close();
            channel.pipeline().fireUserEventTriggered(new Network.Drain());
        }
    }

    /** A reply that the socket takes at once costs no lock. The channel's event loop owns it. */
    private final class Meter extends ChannelOutboundHandlerAdapter {
        private long unflushedBytes;
        private @Nullable ChannelPromise lastWrite;

        @Override
        public void write(ChannelHandlerContext context, Object part, ChannelPromise promise) {
            unflushedBytes += PART_OVERHEAD_BYTES + (part instanceof ByteBuf bytes ? bytes.capacity() : 0);
            lastWrite = promise.unvoid();
            context.write(part, lastWrite);
        }

        @Override
        public void flush(ChannelHandlerContext context) {
            long sizeBytes = unflushedBytes;
            ChannelPromise written = lastWrite;
            unflushedBytes = 0;
            lastWrite = null;
            context.flush();
            if (written != null && !written.isDone()) {
                List<Channel> evicted = hold(context.channel(), sizeBytes);
                written.addListener(done -> release(context.channel(), sizeBytes));
                evicted.forEach(UnreadReplies.this::cutOff);
            }
        }
    }
}
