package dev.headrace.cluster.forming;

import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.Text;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One {@link Call} to one address, on a link of its own. It always comes to an end within a few seconds. */
final class Question implements Link.Listener {
    private static final long ANSWER_TIMEOUT_MS = 3_000;

    /**
     * How it ended.
     *
     * @param silence why there is no answer
     * @param rejected something is there that this node can never talk to
     */
    record Reply(@Nullable Introduction answer, String silence, boolean rejected) {}

    private final Scheduler loop;
    private final Call call;
    private final Consumer<Reply> onReply;
    private @Nullable Introduction answer;
    private @Nullable Link link;
    private Scheduler.@Nullable Timer deadline;
    private @Nullable String trouble;

    private Question(Scheduler loop, Call call, Consumer<Reply> onReply) {
        this.loop = loop;
        this.call = call;
        this.onReply = onReply;
    }

    static void ask(Peers peers, Endpoint address, Call call, Consumer<Reply> onReply) {
        peers.dial(address.host(), address.port(), new Question(peers.loop(), call, onReply));
    }

    @Override
    public void opened(Link opened, Hello peer) {
        link = opened;
        deadline = loop.schedule(ANSWER_TIMEOUT_MS, () -> {
            trouble = "no answer within " + ANSWER_TIMEOUT_MS + " ms";
            opened.close();
        });
        opened.send(Unpooled.wrappedBuffer(call.encode()));
        opened.flush();
    }

    @Override
    public void received(ByteBuf message) {
        try {
            answer = Introduction.decode(ByteBufUtil.getBytes(message));
        } catch (FormatException e) {
            trouble = "its answer " + e.getMessage();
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
        onReply.accept(new Reply(answer, Text.escape(trouble != null ? trouble : detail), end == Link.End.REJECTED));
    }
}
