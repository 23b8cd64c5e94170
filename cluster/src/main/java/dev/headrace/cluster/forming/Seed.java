package dev.headrace.cluster.forming;

import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import org.jspecify.annotations.Nullable;

/** One address of {@code --seeds}, asked again and again who is there. One question at a time keeps answers in order. */
final class Seed implements Link.Listener {
    private static final long ASK_INTERVAL_MS = 100;
    private static final long ANSWER_TIMEOUT_MS = 3_000;

    private final Endpoint address;
    private final Peers peers;
    private final Runnable onNews;
    private @Nullable Introduction answer;
    private @Nullable Introduction arriving;
    private @Nullable Link link;
    private Scheduler.@Nullable Timer deadline;
    private @Nullable String unreadable;
    private String silence = "not asked yet";
    private boolean asked;
    private boolean stopped;

    Seed(Endpoint address, Peers peers, Runnable onNews) {
        this.address = address;
        this.peers = peers;
        this.onNews = onNews;
    }

    Endpoint address() {
        return address;
    }

    /** What the latest question got, or null if it got nothing. */
    @Nullable
    Introduction answer() {
        return answer;
    }

    /** Why there is no answer. */
    String silence() {
        return silence;
    }

    /** Whether a question has come to an end, with or without an answer. */
    boolean wasAsked() {
        return asked;
    }

    void ask() {
        if (!stopped) {
            peers.dial(address.host(), address.port(), this);
        }
    }

    void stop() {
        stopped = true;
    }

    @Override
    public void opened(Link opened, Hello peer) {
        link = opened;
        deadline = peers.loop().schedule(ANSWER_TIMEOUT_MS, opened::close);
    }

    @Override
    public void received(ByteBuf message) {
        try {
            arriving = Introduction.decode(ByteBufUtil.getBytes(message));
        } catch (FormatException e) {
            unreadable = "its answer " + e.getMessage();
        } finally {
            message.release();
        }
        if (link != null) {
            link.close();
        }
    }

    @Override
    public void closed(Link.End end, String detail) {
        if (deadline != null) {
            deadline.cancel();
        }
        answer = arriving;
        silence = unreadable != null ? unreadable : detail;
        arriving = null;
        unreadable = null;
        link = null;
        asked = true;
        if (!stopped) {
            peers.loop().schedule(ASK_INTERVAL_MS, this::ask);
            onNews.run();
        }
    }
}
