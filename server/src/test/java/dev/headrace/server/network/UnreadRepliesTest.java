package dev.headrace.server.network;

import static dev.headrace.server.network.UnreadReplies.PART_OVERHEAD_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class UnreadRepliesTest {
    private static final int BUDGET_BYTES = 100_000;

    private final Traffic traffic = new Traffic();
    private final List<Client> clients = new ArrayList<>();
    private long nowNanos;
    private final UnreadReplies unread = new UnreadReplies(BUDGET_BYTES, () -> nowNanos, traffic);

    /** Its socket is full except while it reads. */
    private final class Client extends ChannelOutboundHandlerAdapter {
        final EmbeddedChannel channel = new EmbeddedChannel(this);
        boolean reading;
        ByteBuf lastReply;

        @Override
        public void flush(ChannelHandlerContext context) {
            if (reading) {
                context.flush();
            }
        }

        Client isSent(int sizeBytes) {
            nowNanos += 1_000;
            lastReply = Unpooled.buffer(sizeBytes).writeZero(sizeBytes);
            var unused = channel.writeAndFlush(lastReply);
            return this;
        }

        Client reads() {
            reading = true;
            channel.flush();
            return this;
        }
    }

    private Client client() {
        var client = new Client();
        unread.meter(client.channel.pipeline());
        clients.add(client);
        return client;
    }

    @AfterEach
    void everyByteGoesBack() {
        clients.forEach(client -> client.channel.finishAndReleaseAll());
        assertThat(traffic.unreadReplyBytes()).isZero();
    }

    @Test
    void aReplyCountsOnlyWhileItWaits() {
        client().reads().isSent(2 * BUDGET_BYTES);
        assertThat(traffic.unreadReplyBytes()).isZero();

        Client slow = client().isSent(1_000).isSent(2_000);
        assertThat(traffic.unreadReplyBytes()).isEqualTo(3_000 + 2 * PART_OVERHEAD_BYTES);

        slow.reads();
        assertThat(traffic.unreadReplyBytes()).isZero();
    }

    @Test
    void whoeverHasHeldTheMostForTheLongestMakesWay() {
        Client oldButSmall = client().isSent(100);
        Client oldAndLarge = client().isSent(40_000);
        Client newerAndLarger = client().isSent(45_000);

        Client newest = client().isSent(50_000);

        assertThat(oldAndLarge.channel.isOpen()).isFalse();
        assertThat(oldAndLarge.lastReply.refCnt()).isZero();
        assertThat(List.of(oldButSmall, newerAndLarger, newest)).allMatch(client -> client.channel.isOpen());
        assertThat(traffic.unreadReplyBytes()).isEqualTo(95_100 + 3 * PART_OVERHEAD_BYTES);
        assertThat(traffic.droppedConnections()).isOne();
    }

    @Test
    void aReplyThatGoesToTlsInChunksCountsWhole() {
        Client client = client();
        client.channel.pipeline().addLast(new ReplyChunks(new Semaphore(0)));
        unread.meter(client.channel.pipeline());

        client.isSent(50_000);

        assertThat(traffic.unreadReplyBytes()).isEqualTo(50_000 + PART_OVERHEAD_BYTES);
        client.channel.close().syncUninterruptibly();
    }

    @Test
    void aReplyBeyondTheWholeBudgetCanStillBeSent() {
        Client modest = client().isSent(1_000);
        Client earlier = client().isSent(BUDGET_BYTES / 2);

        Client large = client().isSent(2 * BUDGET_BYTES).reads();

        assertThat(earlier.channel.isOpen()).isFalse();
        assertThat(modest.channel.isOpen()).isTrue();
        assertThat(large.channel.isOpen()).isTrue();
        assertThat(large.channel.outboundMessages()).hasSize(1);
    }
}
