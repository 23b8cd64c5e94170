package dev.headrace.server.network;

import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.frames.MalformedFrame;
import dev.headrace.protocol.frames.ReplyFrame;
import dev.headrace.server.login.Session;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's Kafka connection. A Produce starts while earlier ones await their acks; any other request runs alone,
 * after those before it. Replies leave in request order. Whenever a request cannot start, the socket is left unread.
 *
 * <p>The channel's event loop owns it. Every event, from whichever thread, just has {@link #advance} look again.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write or close that fails ends in channelInactive.
final class KafkaConnection extends ChannelInboundHandlerAdapter implements Session.Line {
    static final int MAX_REQUESTS_IN_FLIGHT = 256;
    static final int MAX_BYTES_IN_FLIGHT = 16 * 1024 * 1024;

    /** What a client sent before it hung up is served, until that has meant building a larger reply for nobody. */
    static final int MAX_WASTED_REPLY_BYTES = 64 * 1024;

    private static final Logger LOG = LoggerFactory.getLogger(KafkaConnection.class);

    private final Channel channel;
    private final Scheduler loop;
    private final Dispatcher dispatcher;
    private final Traffic traffic;
    private final FrameReader frames;
    private final Watchdog watchdog;
    private final Deque<Exchange> exchanges = new ArrayDeque<>();
    private final AtomicBoolean wakePending = new AtomicBoolean();
    private final Runnable lookAgain = this::wake;
    private FrameReader.@Nullable Frame nextFrame;
    private @Nullable String hangUpReason;
    private long bytesInFlight;
    private int repliesUnsent;
    private boolean advancing;
    private boolean advanceAgain;
    private boolean draining;

    KafkaConnection(
            Channel channel,
            Scheduler loop,
            Dispatcher dispatcher,
            FrameBudget budget,
            long maxIdleMs,
            Traffic traffic) {
        this.channel = channel;
        this.loop = loop;
        this.dispatcher = dispatcher;
        this.traffic = traffic;
        this.frames =
                new FrameReader(channel.alloc(), budget, dispatcher.session(), channel.remoteAddress(), this::wake);
        this.watchdog = new Watchdog(loop, maxIdleMs, frames, exchanges, this::cutOff);
    }

    FrameReader frames() {
        return frames;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        traffic.opened();
        watchdog.start();
        dispatcher.session().open(this);
        // When a client hangs up, epoll reads all that it sent, paused or not, and channelInactive comes only after it
        // has done so for every other such client too.
        channel.closeFuture().addListener(closed -> advance());
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        watchdog.noteProgress();
        frames.feed((ByteBuf) message);
        advance();
    }

    /** What has arrived is still served: a producer with acks=0 may close right after its last request. */
    @Override
    public void channelInactive(ChannelHandlerContext context) {
        traffic.closed();
        watchdog.stop();
        dispatcher.session().close();
        advance();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof Network.Drain) {
            draining = true;
            advance();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException) {
            ConnectionErrors.trace("Kafka", channel.remoteAddress(), cause);
        } else {
            LOG.error(
                    "The connection from {} failed. This is a bug; please report it.", channel.remoteAddress(), cause);
            draining = true;
        }
        channel.close();
    }

    @Override
    public void closeAfterReply(String reason) {
        hangUp(reason);
    }

    @Override
    public void closeNow(String reason) {
        cutOff(reason);
    }

    private void wake() {
        if (channel.eventLoop().inEventLoop() && advancing) {
            advanceAgain = true;
        } else if (wakePending.compareAndSet(false, true)) {
            loop.execute(() -> {
                wakePending.set(false);
                advance();
            });
        }
    }

    private void advance() {
        if (advancing) {
            advanceAgain = true;
            return;
        }
        advancing = true;
        try {
            do {
                advanceAgain = false;
                sendFinished();
                startWhatMay();
            } while (advanceAgain);
        } catch (RuntimeException | OutOfMemoryError e) {
            channel.pipeline().fireExceptionCaught(e);
        } finally {
            advancing = false;
        }
        closeOrKeepReading();
    }

    private void sendFinished() {
        int unsentBefore = repliesUnsent;
        while (!exchanges.isEmpty() && exchanges.element().outcome() != null) {
            Exchange exchange = exchanges.remove();
            bytesInFlight -= exchange.sizeBytes();
            watchdog.noteProgress();
            if (exchange.outcome() instanceof Exchange.Reply reply) {
                send(exchange, reply);
            } else if (exchange.outcome() instanceof Exchange.HangUp hangUp) {
                exchange.afterReply().run();
                hangUp(hangUp.reason());
            } else {
                exchange.afterReply().run();
                traffic.served(exchange.key(), exchange.elapsedNanos(), 0);
            }
        }
        if (repliesUnsent > unsentBefore) {
            channel.flush();
        }
    }

    /** Also on a closed channel, where writing is what releases the reply's records. */
    private void send(Exchange exchange, Exchange.Reply reply) {
        ReplyFrame frame;
        try {
            dispatcher.throttle().beforeSending(reply.body(), reply.version());
            frame = exchange.isBare()
                    ? ReplyFrame.bare(channel.alloc(), (SaslAuthenticateResponseData) reply.body())
                    : ReplyFrame.encode(channel.alloc(), exchange.correlationId(), reply.version(), reply.body());
        } catch (RuntimeException | OutOfMemoryError e) {
            exchange.afterReply().run();
            throw e;
        }
        traffic.served(exchange.key(), exchange.elapsedNanos(), frame.sizeBytes());
        traffic.errors().count(exchange.key(), reply.body(), reply.version());
        ChannelFuture written = channel.newSucceededFuture();
        for (ReferenceCounted part : frame.parts()) {
            written = channel.write(part);
        }
        repliesUnsent++;
        // Not the exchange itself, which would keep the reply's body alive beside its encoding.
        Runnable ended = exchange.afterReply();
        written.addListener(sent -> {
            ended.run();
            repliesUnsent--;
            watchdog.noteProgress();
            if (!sent.isSuccess()) {
                draining |= frame.sizeBytes() > MAX_WASTED_REPLY_BYTES;
                channel.close();
            }
            wake();
        });
    }

    private void startWhatMay() {
        while (!isEnding() && (exchanges.isEmpty() || exchanges.getLast().letsNextStart())) {
            FrameReader.Frame frame = nextFrame == null ? readFrame() : nextFrame;
            if (frame == null || !(exchanges.isEmpty() || Exchange.isPipelined(frame))) {
                nextFrame = frame;
                return;
            }
            nextFrame = null;
            var exchange = new Exchange(frame, this::wake);
            exchanges.add(exchange);
            bytesInFlight += exchange.sizeBytes();
            traffic.received(Integer.BYTES + exchange.sizeBytes());
            dispatcher.start(frame.bytes(), exchange);
        }
    }

    private FrameReader.@Nullable Frame readFrame() {
        boolean full =
                repliesUnsent > 0 || exchanges.size() >= MAX_REQUESTS_IN_FLIGHT || bytesInFlight >= MAX_BYTES_IN_FLIGHT;
        // A frame that has begun is finished regardless, or it would hold memory for as long as the client liked.
        if ((isThrottled() || full) && !frames.holdsMemory()) {
            return null;
        }
        try {
            return frames.next();
        } catch (MalformedFrame e) {
            hangUp(String.valueOf(e.getMessage()));
            return null;
        }
    }

    /** Never once the client has gone: its last requests would stay in memory, where nothing bounds the time. */
    private boolean isThrottled() {
        boolean throttled = channel.isActive() && dispatcher.throttle().holds(lookAgain);
        if (throttled) {
            watchdog.noteProgress();
        }
        return throttled;
    }

    private boolean isEnding() {
        return draining || hangUpReason != null;
    }

    private void closeOrKeepReading() {
        if (isEnding()) {
            discardInput();
            channel.config().setAutoRead(false);
            if (exchanges.isEmpty() && repliesUnsent == 0) {
                channel.close();
            }
        } else if (channel.isActive()) {
            channel.config().setAutoRead(!frames.isBackedUp());
        } else if (nextFrame == null && (!frames.isBackedUp() || frames.isForlorn(isBehindLongRequest()))) {
            discardInput();
        }
        frames.countReadAhead();
        watchdog.watchCloselyIfBusy();
    }

    private boolean isBehindLongRequest() {
        return !exchanges.isEmpty() && exchanges.getLast().runsAlone();
    }

    private void discardInput() {
        frames.discard();
        if (nextFrame != null) {
            nextFrame.bytes().release();
            nextFrame.loan().giveBack();
            nextFrame = null;
        }
    }

    /** Starts nothing more, and closes once the requests under way are answered. */
    private void hangUp(String reason) {
        if (hangUpReason == null) {
            hangUpReason = reason;
            traffic.dropped();
            LOG.info("Closing the connection from {}: {}", channel.remoteAddress(), reason);
        }
    }

    private void cutOff(@Nullable String reason) {
        if (reason != null) {
            hangUp(reason);
        }
        draining = true;
        channel.close();
    }
}
