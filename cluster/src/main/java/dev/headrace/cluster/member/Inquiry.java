package dev.headrace.cluster.member;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.LogEnd;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Link;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** One question to one node about its logs, on a channel of its own. The control loop owns it. */
final class Inquiry implements Channel.Handler {
    static final long TIMEOUT_MS = 2000;

    private final ClusterNode node;
    private final Message.AskEnds question;
    private final CompletableFuture<Map<PartitionId, LogEnd>> answer;

    Inquiry(ClusterNode node, Message.AskEnds question, CompletableFuture<Map<PartitionId, LogEnd>> answer) {
        this.node = node;
        this.question = question;
        this.answer = answer;
    }

    void start(Channels channels, Scheduler loop) {
        Channel channel = channels.open(node, this);
        Scheduler.Timer timeout = loop.schedule(TIMEOUT_MS, () -> answer.complete(Map.of()));
        var unused = answer.thenRunAsync(
                () -> {
                    timeout.cancel();
                    channel.close();
                },
                loop);
    }

    @Override
    public void opened(Channel channel) {
        channel.send(question);
    }

    @Override
    public void received(Channel channel, Message message) {
        answer.complete(
                message instanceof Message.Ends ends && ends.incarnation() == node.incarnation()
                        ? ends.ends()
                        : Map.of());
    }

    @Override
    public void ended(Channel channel, Link.End end) {
        answer.complete(Map.of());
    }
}
