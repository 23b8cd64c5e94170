package dev.headrace.server.network;

import dev.headrace.server.api.PipelinedHandler;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/** One request, from its frame to its outcome. Handlers report from any thread; the connection's loop then looks. */
final class Exchange implements PipelinedHandler.Ticket {
    /** How a request ends. */
    sealed interface Outcome {}

    record Reply(ApiMessage body, short version) implements Outcome {}

    record Silence() implements Outcome {}

    record HangUp(String reason) implements Outcome {}

    private final FrameReader.Frame frame;
    private final int sizeBytes;
    private final short apiKeyId;
    private final short version;
    private final int correlationId;
    private final Runnable onProgress;
    private final long startedNanos = System.nanoTime();
    private final AtomicBoolean admitted = new AtomicBoolean();
    private final AtomicReference<@Nullable Outcome> outcome = new AtomicReference<>();
    private long timeoutMs;
    private @Nullable Runnable onTimeout;
    private volatile Runnable afterReply = () -> {};

    Exchange(FrameReader.Frame frame, Runnable onProgress) {
        this.frame = frame;
        this.sizeBytes = frame.bytes().readableBytes();
        this.apiKeyId =
                frame.bare() ? ApiKeys.SASL_AUTHENTICATE.id : frame.bytes().getShort(0);
        this.version = frame.bare() ? 0 : frame.bytes().getShort(2);
        this.correlationId = frame.bare() ? 0 : frame.bytes().getInt(4);
        this.onProgress = onProgress;
    }

    static boolean isPipelined(FrameReader.Frame frame) {
        return !frame.bare() && frame.bytes().getShort(0) == ApiKeys.PRODUCE.id;
    }

    boolean isBare() {
        return frame.bare();
    }

    boolean runsAlone() {
        return apiKeyId != ApiKeys.PRODUCE.id;
    }

    /** Whether the request after this one may start. */
    boolean letsNextStart() {
        return apiKeyId == ApiKeys.PRODUCE.id && admitted.get() && !(outcome.get() instanceof HangUp);
    }

    /** Only for a request that was decoded. */
    ApiKeys key() {
        return ApiKeys.forId(apiKeyId);
    }

    int correlationId() {
        return correlationId;
    }

    int sizeBytes() {
        return sizeBytes;
    }

    long elapsedNanos() {
        return System.nanoTime() - startedNanos;
    }

    @Nullable
    Outcome outcome() {
        return outcome.get();
    }

    boolean hasTimeout() {
        return onTimeout != null;
    }

    void expireIfDue() {
        Runnable action = onTimeout;
        // A request that has no place in the order yet must not make way for the next.
        if (action != null && admitted.get() && outcome.get() == null && elapsedNanos() / 1_000_000 >= timeoutMs) {
            onTimeout = null;
            action.run();
        }
    }

    @Override
    public void onTimeout(long timeoutMs, Runnable action) {
        this.timeoutMs = timeoutMs;
        this.onTimeout = action;
    }

    @Override
    public void admit() {
        if (admitted.compareAndSet(false, true)) {
            frame.bytes().release();
            onProgress.run();
        }
    }

    @Override
    public void reply(ApiMessage reply) {
        finish(new Reply(reply, version));
    }

    @Override
    public void finishSilently() {
        finish(new Silence());
    }

    @Override
    public void hangUp(String reason) {
        finish(new HangUp(reason));
    }

    void finish(Outcome result) {
        if (outcome.compareAndSet(null, result)) {
            onProgress.run();
        }
    }

    @Override
    public void settle() {
        frame.loan().giveBack();
    }

    void runAfterReply(Runnable task) {
        afterReply = task;
    }

    /** To be run once the reply has been written, or there will be none. */
    Runnable afterReply() {
        return afterReply;
    }

    /** Lets go of the frame of a request that does not refer to it. */
    void dropFrame() {
        admit();
        settle();
    }
}
