package dev.headrace.server.network;

import static dev.headrace.server.network.HandshakeTurns.STEPS_IN_A_ROW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.FakeScheduler;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HandshakeTurnsTest {
    private final FakeScheduler loop = new FakeScheduler();
    private final HandshakeTurns turns = new HandshakeTurns(loop);
    private boolean over;

    private EmbeddedChannel connect() {
        return new EmbeddedChannel(turns.until(() -> over));
    }

    private static ByteBuf send(EmbeddedChannel channel, int value) {
        ByteBuf read = Unpooled.buffer(FrameBudget.FIRST_READ_BYTES).writeByte(value);
        channel.writeInbound(read);
        return read;
    }

    private static List<Byte> passed(EmbeddedChannel channel) {
        return channel.inboundMessages().stream()
                .map(read -> ((ByteBuf) read).getByte(0))
                .toList();
    }

    @Test
    void aCrowdIsServedAFewAtATime() {
        List<EmbeddedChannel> crowd =
                Stream.generate(this::connect).limit(STEPS_IN_A_ROW + 1).toList();
        crowd.forEach(channel -> send(channel, 1));
        EmbeddedChannel last = crowd.get(STEPS_IN_A_ROW);

        loop.runDue();
        assertThat(crowd).filteredOn(channel -> passed(channel).isEmpty()).containsExactly(last);
        assertThat(last.config().isAutoRead()).isFalse();

        loop.advanceMs(HandshakeTurns.PAUSE_MS);
        assertThat(passed(last)).hasSize(1);
        assertThat(last.config().isAutoRead()).isTrue();
    }

    @Test
    void readsKeepTheirOrderButNotTheirBuffersAndWaitNoMoreAfterTheHandshake() {
        EmbeddedChannel channel = connect();
        assertThat(send(channel, 1).refCnt()).isZero();
        send(channel, 2);
        over = true;

        loop.runDue();
        send(channel, 3);

        assertThat(passed(channel)).containsExactly((byte) 1, (byte) 2, (byte) 3);
        channel.finishAndReleaseAll();
    }
}
