package dev.headrace.server.report;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Questions between nodes. A link carries one question, which is one byte, and one answer; a node that cannot answer
 * closes it. The state of a link belongs to the loop of the REPORTS service.
 */
final class ReportLinks {
    /** A larger answer is neither sent nor accepted. */
    static final int MAX_ANSWER_BYTES = 16 << 20;

    /** A link that the asker has not closed by then is closed from this end. */
    private static final long LINK_LIFE_MS = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(ReportLinks.class);

    /** What can be asked, with its code on the wire. */
    enum Question {
        /** Eight bytes: the applied index of a metadata log that works. */
        PULSE(1, 2_000),
        /** A {@link NodeReport} as JSON. */
        REPORT(2, 6_000),
        /** For each partition that the node leads: topic id (16 bytes), index (4) and end offset (8). */
        LEADER_ENDS(3, 2_000);

        private final byte code;
        private final long timeoutMs;

        Question(int code, long timeoutMs) {
            this.code = (byte) code;
            this.timeoutMs = timeoutMs;
        }
    }

    private final Peers peers;

    ReportLinks(Peers peers) {
        this.peers = peers;
    }

    /** The function is called on the loop, so it must not block. */
    void serve(Function<Question, CompletableFuture<byte[]>> answers) {
        peers.loop().execute(() -> peers.accept(() -> new Answering(answers)));
    }

    /** Any thread may ask. The future fails, within the question's time, with an IOException that says why. */
    CompletableFuture<byte[]> ask(ClusterNode node, Question question) {
        var asking = new Asking(node.id(), question);
        Endpoint address = node.addresses().peer();
        peers.loop().execute(() -> {
            asking.deadline = peers.loop()
                    .schedule(question.timeoutMs, () -> asking.fail("no answer within " + question.timeoutMs + " ms"));
            peers.dial(address.host(), address.port(), asking);
        });
        return asking.answer;
    }

    private static final class Asking implements Link.Listener {
        private final CompletableFuture<byte[]> answer = new CompletableFuture<>();
        private final int nodeId;
        private final Question question;
        private Scheduler.@Nullable Timer deadline;
        private @Nullable Link link;

        Asking(int nodeId, Question question) {
            this.nodeId = nodeId;
            this.question = question;
        }

        @Override
        public void opened(Link opened, Hello peer) {
            link = opened;
            if (answer.isDone()) {
                hangUp();
            } else if (peer.nodeId() != nodeId) {
                fail("node " + peer.nodeId() + " has its address now");
            } else {
                opened.send(Unpooled.wrappedBuffer(new byte[] {question.code}));
                opened.flush();
            }
        }

        @Override
        public void received(ByteBuf message) {
            try {
                if (message.readableBytes() > MAX_ANSWER_BYTES) {
                    fail("its answer is larger than " + MAX_ANSWER_BYTES + " bytes");
                } else {
                    answer.complete(ByteBufUtil.getBytes(message));
                    hangUp();
                }
            } finally {
                message.release();
            }
        }

        @Override
        public void closed(Link.End end, String detail) {
            link = null;
            fail(detail);
        }

        void fail(String why) {
            answer.completeExceptionally(new IOException(why));
            hangUp();
        }

        private void hangUp() {
            if (deadline != null) {
                deadline.cancel();
            }
            if (link != null) {
                link.close();
            }
        }
    }

    private final class Answering implements Link.Listener {
        private final Function<Question, CompletableFuture<byte[]>> answers;
        private Scheduler.@Nullable Timer deadline;

        /** Null again once it has brought its question. */
        private @Nullable Link unasked;

        Answering(Function<Question, CompletableFuture<byte[]>> answers) {
            this.answers = answers;
        }

        @Override
        public void opened(Link link, Hello peer) {
            unasked = link;
            deadline = peers.loop().schedule(LINK_LIFE_MS, link::close);
        }

        @Override
        public void received(ByteBuf message) {
            byte code = message.isReadable() ? message.readByte() : 0;
            message.release();
            Link link = unasked;
            unasked = null;
            if (link == null) {
                return;
            }
            for (Question question : Question.values()) {
                if (question.code == code) {
                    var unused = answers.apply(question)
                            .whenCompleteAsync((answer, failure) -> send(link, answer, failure), peers.loop());
                    return;
                }
            }
            link.close();
        }

        private void send(Link link, byte @Nullable [] answer, @Nullable Throwable failure) {
            if (answer == null || answer.length > MAX_ANSWER_BYTES) {
                LOG.debug("Another node's question has no answer that can be sent", failure);
                link.close();
            } else {
                link.send(Unpooled.wrappedBuffer(answer));
                link.flush();
            }
        }

        @Override
        public void closed(Link.End end, String detail) {
            if (deadline != null) {
                deadline.cancel();
            }
        }
    }
}
