package dev.headrace.server.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.login.Logins;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.Requests;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.ApiTable;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Caller;
import dev.headrace.server.api.Gatekeeper;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.PipelinedHandler;
import dev.headrace.server.api.PipelinedHandler.Ticket;
import dev.headrace.server.login.Authenticator;
import dev.headrace.server.login.Sessions;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class KafkaConnectionTest {
    private static final int BUDGET_BYTES = 1 << 20;
    private static final long IDLE_MS = 600_000;

    private final FakeScheduler loop = new FakeScheduler();
    private final FrameBudget budget =
            new FrameBudget(new NetworkLimits(8 << 20, BUDGET_BYTES, BUDGET_BYTES, IDLE_MS, 100, 100));
    private final List<Ticket> produces = new ArrayList<>();
    private final List<CompletableFuture<MetadataResponseData>> lookups = new ArrayList<>();
    private final List<EmbeddedChannel> channels = new ArrayList<>();
    private final Sessions sessions = new Sessions(new Authenticator(() -> Logins.NONE, loop, loop), null, 0);
    private final DecodedRequests decoded = new DecodedRequests(BUDGET_BYTES);
    private boolean admitAtOnce = true;

    private final class HeldProduce implements PipelinedHandler<ProduceRequestData> {
        @Override
        public Api<ProduceRequestData> api() {
            return Api.of(ApiKeys.PRODUCE, ProduceRequestData.class, 3, 13, Permission.ANYONE);
        }

        @Override
        public Lane<ProduceRequestData> openLane() {
            return (request, frame, call, ticket) -> {
                produces.add(ticket);
                ticket.onTimeout(request.timeoutMs(), () -> ticket.reply(new ProduceResponseData()));
                if (admitAtOnce) {
                    ticket.admit();
                }
            };
        }
    }

    private final class HeldMetadata implements Handler<MetadataRequestData, MetadataResponseData> {
        @Override
        public Api<MetadataRequestData> api() {
            return Api.of(ApiKeys.METADATA, MetadataRequestData.class, 0, 13, Permission.ANYONE);
        }

        @Override
        public CompletableFuture<MetadataResponseData> handle(MetadataRequestData request, Call call) {
            lookups.add(new CompletableFuture<>());
            return lookups.get(lookups.size() - 1);
        }
    }

    private EmbeddedChannel connect() {
        return connectFrom(NetUtil.LOCALHOST4);
    }

    private EmbeddedChannel connectFrom(InetAddress client) {
        var channel = new EmbeddedChannel() {
            @Override
            protected SocketAddress remoteAddress0() {
                return new InetSocketAddress(client, 1);
            }
        };
        var apis = new ApiTable(
                new HeldProduce(),
                List.of(new HeldMetadata()),
                new Gatekeeper(() -> ClusterImage.EMPTY, () -> {
                    throw new AssertionError("Nothing is refused");
                }),
                "cluster",
                1);
        var caller = new Caller(KafkaPrincipal.ANONYMOUS, InetAddress.getLoopbackAddress(), "default");
        channel.pipeline()
                .addLast(new KafkaConnection(
                        channel,
                        loop,
                        new Dispatcher(apis, sessions.create(caller, loop), loop, decoded),
                        budget,
                        IDLE_MS,
                        new Traffic()));
        channels.add(channel);
        return channel;
    }

    private static ByteBuf produce(int correlationId, int recordBytes) {
        var records = MemoryRecords.readableRecords(ByteBuffer.allocate(recordBytes));
        return Requests.frame(Requests.produce("t", 0, -1, records), 9, correlationId);
    }

    private static ByteBuf metadata(int correlationId) {
        return Requests.frame(new MetadataRequestData(), 12, correlationId);
    }

    private void send(EmbeddedChannel channel, ByteBuf... frames) {
        channel.writeInbound(Unpooled.wrappedBuffer(frames));
        loop.runDue();
    }

    private void acknowledge(int index) {
        produces.get(index).settle();
        produces.get(index).reply(new ProduceResponseData());
        loop.runDue();
    }

    private static List<Integer> replies(EmbeddedChannel channel) {
        List<Integer> correlationIds = new ArrayList<>();
        for (ByteBuf reply = channel.readOutbound(); reply != null; reply = channel.readOutbound()) {
            correlationIds.add(reply.getInt(Integer.BYTES));
            reply.release();
        }
        return correlationIds;
    }

    @AfterEach
    void everyByteGoesBackToTheBudget() {
        channels.forEach(channel -> channel.close().syncUninterruptibly());
        for (int index = 0; index < produces.size(); index++) {
            produces.get(index).admit();
            acknowledge(index);
        }
        channels.forEach(EmbeddedChannel::finishAndReleaseAll);
        assertThat(budget.lentBytes()).isZero();
    }

    @Test
    void producesOverlapAndTheirRepliesKeepTheOrderOfTheRequests() {
        EmbeddedChannel channel = connect();
        send(channel, produce(1, 10), produce(2, 10), produce(3, 10));
        assertThat(produces).hasSize(3);

        acknowledge(2);
        acknowledge(1);
        assertThat(replies(channel)).isEmpty();

        acknowledge(0);
        assertThat(replies(channel)).containsExactly(1, 2, 3);
    }

    @Test
    void anyOtherRequestRunsAloneAfterThoseBeforeIt() {
        EmbeddedChannel channel = connect();
        send(channel, produce(1, 10), metadata(2), produce(3, 10));
        assertThat(lookups).isEmpty();

        acknowledge(0);
        assertThat(lookups).hasSize(1);
        assertThat(produces).hasSize(1);

        lookups.get(0).complete(new MetadataResponseData());
        loop.runDue();
        assertThat(produces).hasSize(2);
        assertThat(replies(channel)).containsExactly(1, 2);
    }

    @Test
    void aProduceWaitsUntilTheOneBeforeHasItsPlaceEvenPastItsTimeout() {
        admitAtOnce = false;
        EmbeddedChannel channel = connect();
        ByteBuf impatient =
                Requests.frame(Requests.produce("t", 0, -1, MemoryRecords.EMPTY).setTimeoutMs(0), 9, 1);
        send(channel, impatient, produce(2, 10));

        loop.advanceMs(2 * Watchdog.CLOSE_WATCH_MS);
        assertThat(produces).hasSize(1);

        produces.get(0).admit();
        loop.advanceMs(Watchdog.CLOSE_WATCH_MS);
        assertThat(produces).hasSize(2);
        assertThat(replies(channel)).as("timed out").containsExactly(1);
        assertThat(budget.lentBytes()).as("still in memory").isPositive();
    }

    @Test
    void largeRequestsCountUntilTheyAreAnswered() {
        var wide = new MetadataRequestData()
                .setTopics(Collections.nCopies(20_000, new MetadataRequestData.MetadataRequestTopic().setName("t")));
        send(connect(), Requests.frame(wide, 4, 1));
        EmbeddedChannel second = connect();
        send(second, Requests.frame(wide, 4, 2));
        send(connect(), metadata(3));
        assertThat(second.isOpen()).isFalse();
        assertThat(lookups).as("the first, and the small one").hasSize(2);

        lookups.get(0).complete(new MetadataResponseData());
        send(connect(), Requests.frame(wide, 4, 4));

        assertThat(lookups).hasSize(3);
    }

    /** TLS goes on with the records of a read, also if the first of them made the connection close. */
    @Test
    void nothingIsServedFromBehindBytesThatWereDiscarded() {
        EmbeddedChannel channel = connect();
        channel.pipeline().addFirst(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object first) {
                context.fireChannelRead(first);
                // As the transport does it: the handlers hear of it only later.
                channel.unsafe().close(channel.voidPromise());
                context.fireChannelRead(produce(2, 10));
            }
        });

        send(channel, produce(1, 1_000).slice(0, 100));

        assertThat(produces).isEmpty();
    }

    @Test
    void framesMayBeSplitAnywhere() {
        EmbeddedChannel channel = connect();
        ByteBuf both = Unpooled.wrappedBuffer(produce(1, 100), produce(2, 100));

        while (both.isReadable()) {
            send(channel, Unpooled.wrappedBuffer(new byte[] {both.readByte()}));
        }

        acknowledge(0);
        acknowledge(1);
        assertThat(replies(channel)).containsExactly(1, 2);
        both.release();
    }

    @Test
    void readingStopsAtTheConnectionsLimitAndResumes() {
        EmbeddedChannel channel = connect();
        int limit = KafkaConnection.MAX_REQUESTS_IN_FLIGHT;
        send(
                channel,
                IntStream.rangeClosed(0, limit).mapToObj(id -> produce(id, 10)).toArray(ByteBuf[]::new));
        assertThat(produces).hasSize(limit);
        assertThat(channel.config().isAutoRead()).isFalse();

        acknowledge(0);

        assertThat(produces).hasSize(limit + 1);
        assertThat(channel.config().isAutoRead()).isTrue();
    }

    @Test
    void readingStopsAtTheNodesLimitButSmallRequestsPass() {
        send(connect(), produce(1, BUDGET_BYTES - 1000));
        EmbeddedChannel waiting = connect();
        send(waiting, produce(2, 10_000));
        send(connect(), metadata(3));
        assertThat(produces).hasSize(1);
        assertThat(lookups).hasSize(1);
        assertThat(waiting.config().isAutoRead()).isFalse();

        acknowledge(0);

        assertThat(produces).hasSize(2);
    }

    @Test
    void aHalfSentFrameGivesWayToThoseItKeepsWaiting() {
        EmbeddedChannel slow = connect();
        send(slow, produce(1, BUDGET_BYTES - 1000).slice(0, 100));
        loop.advanceMs(2 * Watchdog.MAX_FRAME_MS_WHEN_CONTENDED);
        assertThat(slow.isOpen()).isTrue();

        send(connect(), produce(2, 10_000));
        loop.advanceMs(Watchdog.CLOSE_WATCH_MS);
        slow.runPendingTasks();
        loop.runDue();

        assertThat(slow.isOpen()).isFalse();
        assertThat(produces).hasSize(1);
    }

    private void sendInTwoParts(EmbeddedChannel channel, ByteBuf frame) {
        send(channel, frame.readRetainedSlice(100));
        send(channel, frame);
    }

    @Test
    void halfSentFramesQueueOnlyAheadOfTheirOwnAddressesUnfinishedFramesOfALikeSize() {
        for (int count = 0; count < 20; count++) {
            send(connect(), produce(0, 200_000).slice(0, 100));
        }

        sendInTwoParts(connectFrom(NetUtil.LOCALHOST6), produce(1, 200_000));
        sendInTwoParts(connect(), produce(2, 16_000));
        send(connect(), produce(3, 200_000));
        assertThat(produces)
                .as("another address, a smaller size, and one that is whole")
                .hasSize(3);

        sendInTwoParts(connect(), produce(4, 200_000));
        assertThat(produces).hasSize(3);
        IntStream.range(0, 3).forEach(this::acknowledge);
        for (int round = 0; round < 10; round++) {
            loop.advanceMs(Watchdog.MAX_FRAME_MS_WHEN_CONTENDED + 2 * Watchdog.CLOSE_WATCH_MS);
            channels.forEach(EmbeddedChannel::runPendingTasks);
            loop.runDue();
        }
        assertThat(produces).as("once those ahead have been cut off").hasSize(4);
    }

    @Test
    void aHalfSentFrameThatKeepsNobodyWaitingHasLonger() {
        EmbeddedChannel slow = connect();
        send(slow, produce(1, 1_000).slice(0, 100));
        loop.advanceMs(Watchdog.MAX_FRAME_MS - 1);
        assertThat(slow.isOpen()).isTrue();

        loop.advanceMs(2 * Watchdog.CLOSE_WATCH_MS);

        assertThat(slow.isOpen()).isFalse();
    }

    @Test
    void readsShrinkWhileTooMuchWaitsWithoutALoanAndAClientThatLeavesHoldsNothing() {
        send(connect(), produce(1, BUDGET_BYTES / 2).slice(0, 100));
        EmbeddedChannel queued = connect();
        ByteBuf whole = produce(2, BUDGET_BYTES / 2);
        ByteBuf half = whole.copy(0, BUDGET_BYTES / 4);
        whole.release();

        queued.writeInbound(half);
        assertThat(budget.firstReadBytes()).isEqualTo(FrameBudget.SCARCE_FIRST_READ_BYTES);

        queued.close().syncUninterruptibly();
        assertThat(half.refCnt()).isZero();
        assertThat(budget.firstReadBytes()).isEqualTo(FrameBudget.FIRST_READ_BYTES);
    }

    @Test
    void whatAClientLeftBehindALongRequestIsServedUnlessMemoryIsScarce() {
        for (int recordBytes : List.of(10, BUDGET_BYTES / 4)) {
            EmbeddedChannel channel = connect();
            send(channel, metadata(1), produce(2, recordBytes));
            channel.close().syncUninterruptibly();
            lookups.get(lookups.size() - 1).complete(new MetadataResponseData());
            loop.runDue();

            assertThat(produces).as("the small one alone").hasSize(1);
        }
    }

    @Test
    void aClientThatHasHungUpGetsNoSecondLargeReplyBuilt() {
        EmbeddedChannel channel = connect();
        send(channel, metadata(1), metadata(2));
        channel.close().syncUninterruptibly();
        var large = new MetadataResponseData();
        for (String name : List.of("a", "b", "c")) {
            large.topics().add(new MetadataResponseData.MetadataResponseTopic().setName(name.repeat(30_000)));
        }

        lookups.get(0).complete(large);
        loop.runDue();

        assertThat(lookups).hasSize(1);
    }

    @Test
    void aHugeFramesBufferGrowsOnlyAsItsBytesArrive() {
        EmbeddedChannel channel = connect();
        FrameReader frames = channel.pipeline().get(KafkaConnection.class).frames();
        ByteBuf frame = produce(1, 7 << 20);

        send(channel, frame.readRetainedSlice(100));
        assertThat(frames.readTarget().capacity()).isLessThan(1 << 20);

        while (frame.isReadable()) {
            // As the socket does.
            ByteBuf target = frames.readTarget();
            channel.writeInbound(
                    target.writeBytes(frame, target.writableBytes()).retain());
        }
        frame.release();
        acknowledge(0);
        assertThat(replies(channel)).containsExactly(1);
    }

    @Test
    void aClientThatReadsNoRepliesGetsNoMoreServed() {
        EmbeddedChannel channel = connect();
        channel.pipeline().addFirst(new ChannelOutboundHandlerAdapter() {
            @Override
            public void flush(ChannelHandlerContext socketIsFull) {}
        });
        send(channel, metadata(1), metadata(2));

        lookups.get(0).complete(new MetadataResponseData());
        loop.runDue();
        assertThat(lookups).hasSize(1);

        loop.advanceMs(IDLE_MS);
        assertThat(channel.isOpen()).isFalse();
    }

    @Test
    void garbageClosesTheConnectionOnceEarlierRequestsAreAnswered() {
        EmbeddedChannel channel = connect();
        send(channel, produce(1, 10), Unpooled.copyInt(-1), produce(2, 10));
        assertThat(channel.isOpen()).isTrue();

        acknowledge(0);

        assertThat(replies(channel)).containsExactly(1);
        assertThat(channel.isOpen()).isFalse();
        assertThat(produces).hasSize(1);
    }

    @Test
    void requestsThatArrivedBeforeTheClientClosedAreStillServed() {
        admitAtOnce = false;
        EmbeddedChannel channel = connect();
        send(channel, produce(1, 10), produce(2, 10));
        channel.close().syncUninterruptibly();

        produces.get(0).admit();
        loop.runDue();

        assertThat(produces).hasSize(2);
    }

    @Test
    void aConnectionIsIdleOnlyWhileItIsOwedNothing() {
        EmbeddedChannel channel = connect();
        send(channel, metadata(1));
        loop.advanceMs(3 * IDLE_MS);
        assertThat(channel.isOpen()).isTrue();

        lookups.get(0).complete(new MetadataResponseData());
        loop.advanceMs(IDLE_MS);

        assertThat(channel.isOpen()).isFalse();
        assertThat(loop.pendingTasks()).isZero();
    }
}
