package dev.headrace.server.network;

import dev.headrace.protocol.Scheduler;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps every deadline of one connection with a single timer, so that a request costs no timer of its own. It looks
 * often while something is under way, and otherwise only when the connection could have been idle too long. The
 * connection's event loop owns it.
 */
final class Watchdog {
    static final long CLOSE_WATCH_MS = 250;

    /** How long a client may take over one frame, for which memory is set aside. */
    static final long MAX_FRAME_MS = 120_000;

    /** The same while other connections wait for that memory. */
    static final long MAX_FRAME_MS_WHEN_CONTENDED = 5_000;

    private final Scheduler loop;
    private final long maxIdleMs;
    private final FrameReader frames;
    private final Deque<Exchange> exchanges;
    private final Consumer<@Nullable String> cutOff;
    private Scheduler.Timer timer = () -> {};
    private boolean running;
    private boolean watchingClosely;
    private long lastProgressMs;
    private long watchedFrame = -1;
    private long watchedFrameSinceMs;

    /** {@code cutOff} closes the connection; it gets a reason if the client is at fault. */
    Watchdog(
            Scheduler loop,
            long maxIdleMs,
            FrameReader frames,
            Deque<Exchange> exchanges,
            Consumer<@Nullable String> cutOff) {
        this.loop = loop;
        this.maxIdleMs = maxIdleMs;
        this.frames = frames;
        this.exchanges = exchanges;
        this.cutOff = cutOff;
    }

    void start() {
        running = true;
        noteProgress();
        timer = loop.schedule(maxIdleMs, this::look);
    }

    void stop() {
        running = false;
        timer.cancel();
    }

    void noteProgress() {
        lastProgressMs = loop.monotonicMs();
    }

    void watchCloselyIfBusy() {
        if (running && !watchingClosely && isBusy()) {
            watchingClosely = true;
            timer.cancel();
            timer = loop.schedule(CLOSE_WATCH_MS, this::look);
        }
    }

    private boolean isBusy() {
        return frames.awaitsRestOfFrame()
                || (!exchanges.isEmpty() && exchanges.getLast().hasTimeout());
    }

    private void look() {
        long nowMs = loop.monotonicMs();
        exchanges.forEach(Exchange::expireIfDue);
        if (!exchanges.isEmpty()) {
            // The node owes a reply, so the client is not the idle one.
            lastProgressMs = nowMs;
        }
        if (isFrameOverdue(nowMs)) {
            cutOff.accept("it began a request and did not finish sending it in time");
        } else if (nowMs - lastProgressMs >= maxIdleMs) {
            cutOff.accept(null);
        } else {
            watchingClosely = isBusy();
            timer = loop.schedule(watchingClosely ? CLOSE_WATCH_MS : maxIdleMs - (nowMs - lastProgressMs), this::look);
        }
    }

    private boolean isFrameOverdue(long nowMs) {
        if (!frames.awaitsRestOfFrame()) {
            return false;
        }
        if (watchedFrame != frames.framesRead()) {
            watchedFrame = frames.framesRead();
            watchedFrameSinceMs = nowMs;
        }
        return nowMs - watchedFrameSinceMs
                >= (frames.keepsOthersWaiting() ? MAX_FRAME_MS_WHEN_CONTENDED : MAX_FRAME_MS);
    }
}
