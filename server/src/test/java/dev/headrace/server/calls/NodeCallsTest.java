package dev.headrace.server.calls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A node that calls itself, over links that the test can silence or break. */
class NodeCallsTest implements Peers {
    private static final Endpoint NOWHERE = new Endpoint("unused", 1);

    private final FakeScheduler clock = new FakeScheduler();
    private final NodeCalls calls = new NodeCalls(this);
    private final Map<String, CompletableFuture<byte[]>> asked = new HashMap<>();
    private final List<Wire> dialled = new ArrayList<>();
    private Supplier<Link.Listener> acceptor;

    private final class Wire implements Link {
        final Listener other;
        boolean silent;

        Wire(Listener other) {
            this.other = other;
        }

        @Override
        public void send(ByteBuf... parts) {
            ByteBuf message = Unpooled.wrappedBuffer(parts);
            clock.execute(silent ? message::release : () -> other.received(message));
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            silent = true;
        }
    }

    @BeforeEach
    void serve() {
        calls.serve(
                Procedure.HTTP,
                content -> asked.computeIfAbsent(new String(content, UTF_8), same -> new CompletableFuture<>()));
    }

    @Test
    void callsShareALinkAndAreAnsweredInAnyOrder() {
        var slow = call(2, "slow");
        var quick = call(2, "quick");

        answer("quick");
        assertThat(quick).isCompletedWithValue("quick!");
        assertThat(slow).isNotDone();
        answer("slow");

        assertThat(slow).isCompletedWithValue("slow!");
        assertThat(dialled).hasSize(1);
    }

    @Test
    void aSilentLinkIsReplacedButOneSlowCallHarmsNoOther() {
        var slow = call(2, "slow");
        clock.advanceMs(29_999);
        var unused = call(2, "quick");
        answer("quick");
        dialled.get(0).silent = true;
        var lost = call(2, "lost");

        clock.advanceMs(1);
        assertThatThrownBy(() -> slow.getNow("")).hasCauseInstanceOf(TimeoutException.class);
        assertThat(lost).isNotDone();
        clock.advanceMs(30_000);

        assertThatThrownBy(() -> lost.getNow("")).hasCauseInstanceOf(TimeoutException.class);
        var again = call(2, "again");
        answer("again");
        assertThat(again).isCompletedWithValue("again!");
    }

    @Test
    void anotherNodeAtTheAddressIsToldNothing() {
        assertThatThrownBy(() -> call(3, "secret").getNow("")).hasMessageContaining("node 2 has its address");
        assertThat(asked).isEmpty();
    }

    @Test
    void aProcedureThatIsNotServedOrFailsIsAnsweredAtOnce() {
        var unserved = calls.call(node(2), Procedure.LOG_BOUNDS, new byte[0]);
        var broken = call(2, "broken");
        asked.get("broken").completeExceptionally(new IllegalStateException("as the test wants"));
        clock.runDue();

        assertThatThrownBy(() -> unserved.getNow(null)).hasMessageContaining("does not serve");
        assertThatThrownBy(() -> broken.getNow("")).hasMessageContaining("its log says why");
    }

    @Test
    void unansweredCallsAreLimited() {
        var first = call(2, "x");
        for (int i = 1; i < NodeCalls.MAX_OPEN_CALLS; i++) {
            var unused = call(2, "x");
        }

        assertThatThrownBy(() -> call(2, "x").getNow("")).hasMessageContaining("too many calls");
        assertThat(first).isNotDone();
    }

    private CompletableFuture<String> call(int nodeId, String content) {
        var answer = calls.call(node(nodeId), Procedure.HTTP, content.getBytes(UTF_8));
        clock.runDue();
        return answer.thenApply(bytes -> new String(bytes, UTF_8));
    }

    private void answer(String content) {
        asked.get(content).complete((content + "!").getBytes(UTF_8));
        clock.runDue();
    }

    private static ClusterNode node(int id) {
        return new ClusterNode(
                id, 1, Uuid.ONE_UUID, null, NodeAddresses.of(NOWHERE, NOWHERE, NOWHERE), new FormatLevels(1, 1));
    }

    @Override
    public Scheduler loop() {
        return clock;
    }

    @Override
    public void dial(String host, int port, Link.Listener caller) {
        Link.Listener answerer = acceptor.get();
        var end = new Wire(answerer);
        dialled.add(end);
        clock.execute(() -> {
            answerer.opened(new Wire(caller), new Hello("id", 1, (short) 1));
            caller.opened(end, new Hello("id", 2, (short) 1));
        });
    }

    @Override
    public void accept(Supplier<Link.Listener> listeners) {
        acceptor = listeners;
    }
}
