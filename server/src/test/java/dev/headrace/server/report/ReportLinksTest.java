package dev.headrace.server.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class ReportLinksTest implements Peers, Link {
    private final FakeScheduler clock = new FakeScheduler();
    private final List<Link.Listener> dialled = new ArrayList<>();
    private boolean closed;

    @Test
    void aNodeThatFallsSilentIsGivenUpOn() {
        CompletableFuture<byte[]> answer = askNodeTwoAndReach(2);
        assertThat(answer).isNotDone();

        clock.advanceMs(6_000);

        assertFailed(answer, "no answer within 6000 ms");
    }

    @Test
    void anotherNodeAtTheAddressIsNotBelieved() {
        assertFailed(askNodeTwoAndReach(3), "node 3 has its address");
    }

    @Test
    void anOversizedAnswerIsRefused() {
        CompletableFuture<byte[]> answer = askNodeTwoAndReach(2);

        dialled.get(0).received(Unpooled.wrappedBuffer(new byte[ReportLinks.MAX_ANSWER_BYTES + 1]));

        assertFailed(answer, "larger than");
    }

    private CompletableFuture<byte[]> askNodeTwoAndReach(int nodeId) {
        var answer = new ReportLinks(this).ask(NodeNames.find(Images.ofNodes(3), "2"), ReportLinks.Question.REPORT);
        clock.advanceMs(0);
        dialled.get(0).opened(this, new Hello("id", nodeId, (short) 1));
        return answer;
    }

    private void assertFailed(CompletableFuture<byte[]> answer, String reason) {
        assertThatThrownBy(() -> answer.getNow(new byte[0])).hasMessageContaining(reason);
        assertThat(closed).isTrue();
    }

    @Override
    public Scheduler loop() {
        return clock;
    }

    @Override
    public void dial(String host, int port, Link.Listener listener) {
        dialled.add(listener);
    }

    @Override
    public void accept(Supplier<Link.Listener> listeners) {
        throw new AssertionError("This node only asks");
    }

    @Override
    public void send(ByteBuf... parts) {
        List.of(parts).forEach(ByteBuf::release);
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        closed = true;
    }
}
