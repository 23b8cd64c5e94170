package dev.headrace.server.network;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.quota.Quota;
import dev.headrace.cluster.quota.QuotaEntity;
import dev.headrace.cluster.quota.Quotas;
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
import dev.headrace.server.login.Authenticator;
import dev.headrace.server.login.Sessions;
import dev.headrace.server.quota.Throttle;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.ResponseHeader;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The clients here ignore what they are told, and send as fast as they can. The rate is one byte a millisecond. */
class ThrottledConnectionTest {
    private static final long RATE = 1_000;
    private static final long IDLE_MS = 10_000;
    private static final int FETCH_VERSION = 11;

    private final FakeScheduler loop = new FakeScheduler();
    private final long startMs = loop.monotonicMs();
    private final FrameBudget budget = new FrameBudget(new NetworkLimits(8 << 20, 1 << 20, 1 << 20, IDLE_MS, 100, 100));
    private final ApiTable apis = new ApiTable(
            new Produce(),
            List.of(new Fetch()),
            new Gatekeeper(() -> ClusterImage.EMPTY, () -> {
                throw new AssertionError("nothing is audited");
            }),
            "cluster",
            1);
    private final List<EmbeddedChannel> channels = new ArrayList<>();
    private final List<Long> servedAtMs = new ArrayList<>();
    private final List<Integer> fetchLimits = new ArrayList<>();
    private long ackAfterMs;

    private final class Produce implements PipelinedHandler<ProduceRequestData> {
        @Override
        public Api<ProduceRequestData> api() {
            return Api.of(ApiKeys.PRODUCE, ProduceRequestData.class, 3, 13, Permission.ANYONE);
        }

        @Override
        public Lane<ProduceRequestData> openLane() {
            return (request, frame, call, ticket) -> {
                servedAtMs.add(loop.monotonicMs() - startMs);
                ticket.admit();
                ticket.settle();
                loop.schedule(
                        ackAfterMs,
                        request.acks() == 0 ? ticket::finishSilently : () -> ticket.reply(new ProduceResponseData()));
            };
        }
    }

    /** Each reply has 3,000 bytes. */
    private final class Fetch implements Handler<FetchRequestData, FetchResponseData> {
        @Override
        public Api<FetchRequestData> api() {
            return Api.of(ApiKeys.FETCH, FetchRequestData.class, 4, 18, Permission.ANYONE);
        }

        @Override
        public CompletableFuture<FetchResponseData> handle(FetchRequestData request, Call call) {
            servedAtMs.add(loop.monotonicMs() - startMs);
            fetchLimits.add(request.maxBytes());
            var topic = new FetchResponseData.FetchableTopicResponse();
            var reply = new FetchResponseData().setResponses(List.of(topic));
            topic.setTopic("t".repeat(3_000 - reply.size(new ObjectSerializationCache(), call.version())));
            return completedFuture(reply);
        }
    }

    private void setRates(Long produce, Long fetch) {
        var quota = new Quota(new QuotaEntity("ada", null), produce, fetch);
        apis.meters().changed(ClusterImage.EMPTY, ClusterImage.EMPTY.withQuotas(Quotas.NONE.with(quota)));
    }

    private EmbeddedChannel connect(String user) {
        var channel = new EmbeddedChannel();
        var caller = new Caller(new KafkaPrincipal("User", user), InetAddress.getLoopbackAddress(), "default");
        channel.pipeline()
                .addLast(new KafkaConnection(
                        channel,
                        loop,
                        new Dispatcher(
                                apis,
                                new Sessions(new Authenticator(() -> Logins.NONE, loop, loop), null, 0)
                                        .create(caller, loop),
                                loop,
                                new DecodedRequests(1 << 20)),
                        budget,
                        IDLE_MS,
                        new Traffic()));
        channels.add(channel);
        return channel;
    }

    private static ByteBuf produce(int version, int acks, int recordBytes) {
        var records = MemoryRecords.readableRecords(ByteBuffer.allocate(recordBytes));
        return Requests.frame(Requests.produce("t", 0, acks, records), version, 1);
    }

    /** Sends that many requests of exactly this size at once. */
    private void produce(EmbeddedChannel channel, int count, int sizeBytes, int version, int acks) {
        ByteBuf sample = produce(version, acks, sizeBytes);
        int overheadBytes = sample.readableBytes() - Integer.BYTES - sizeBytes;
        sample.release();
        var frames = new ByteBuf[count];
        for (int i = 0; i < count; i++) {
            frames[i] = produce(version, acks, sizeBytes - overheadBytes);
        }
        channel.writeInbound(Unpooled.wrappedBuffer(frames));
        loop.runDue();
    }

    private void produce(EmbeddedChannel channel, int count, int sizeBytes) {
        produce(channel, count, sizeBytes, 9, -1);
    }

    private void fetch(EmbeddedChannel channel, int version) {
        channel.writeInbound(Requests.frame(new FetchRequestData(), version, 1));
        loop.runDue();
    }

    private static List<Integer> waitsTold(EmbeddedChannel channel, ApiKeys api, int version) {
        List<Integer> waitsMs = new ArrayList<>();
        for (ByteBuf reply = channel.readOutbound(); reply != null; reply = channel.readOutbound()) {
            ByteBuffer bytes = reply.skipBytes(Integer.BYTES).nioBuffer();
            ResponseHeader.parse(bytes, api.responseHeaderVersion((short) version));
            waitsMs.add(AbstractResponse.parseResponse(api, new ByteBufferAccessor(bytes), (short) version)
                    .throttleTimeMs());
            reply.release();
        }
        return waitsMs;
    }

    @AfterEach
    void nothingIsLeftBehind() {
        channels.forEach(channel -> channel.close().syncUninterruptibly());
        loop.advanceMs(IDLE_MS);
        channels.forEach(EmbeddedChannel::finishAndReleaseAll);
        assertThat(budget.lentBytes()).isZero();
        assertThat(loop.pendingTasks()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 5, 6, 13})
    void pipelinedProducesStartExactlyAsTheRatePaysForThem(int version) {
        setRates(RATE, null);
        EmbeddedChannel channel = connect("ada");

        produce(channel, 5, 600, version, -1);
        assertThat(waitsTold(channel, ApiKeys.PRODUCE, version)).as("at once").containsExactly(200, 200);
        assertThat(channel.config().isAutoRead()).isFalse();
        assertThat(budget.lentBytes()).as("memory held while waiting").isZero();

        loop.advanceMs(5_000);
        assertThat(servedAtMs).containsExactly(0L, 0L, 200L, 800L, 1_400L);
        assertThat(waitsTold(channel, ApiKeys.PRODUCE, version)).containsExactly(600, 600, 600);
    }

    @Test
    void theTimeUntilTheAckCountsTowardTheWait() {
        setRates(RATE, null);
        ackAfterMs = 300;
        EmbeddedChannel channel = connect("ada");

        produce(channel, 1, 2_000);
        loop.advanceMs(300);

        assertThat(waitsTold(channel, ApiKeys.PRODUCE, 9)).containsExactly(700);
    }

    @Test
    void aProducerWithoutAcksIsHeldTooAndWhatItSentBeforeClosingIsServedAndCharged() {
        setRates(RATE, null);
        EmbeddedChannel channel = connect("ada");

        produce(channel, 4, 2_000, 9, 0);
        loop.advanceMs(1_500);
        assertThat(servedAtMs).containsExactly(0L, 1_000L);
        assertThat(channel.outboundMessages()).isEmpty();

        channel.close().syncUninterruptibly();
        loop.runDue();
        assertThat(servedAtMs).containsExactly(0L, 1_000L, 1_500L, 1_500L);

        EmbeddedChannel next = connect("ada");
        produce(next, 1, 500);
        assertThat(waitsTold(next, ApiKeys.PRODUCE, 9)).containsExactly(6_000);
    }

    @Test
    void connectionsThatShareAnAccountTakeTurnsAndOthersAreNotHeld() {
        setRates(RATE, null);
        EmbeddedChannel first = connect("ada");
        EmbeddedChannel second = connect("ada");
        EmbeddedChannel stranger = connect("bob");

        produce(first, 10, 2_000);
        produce(second, 10, 2_000);
        produce(stranger, 3, 2_000);
        loop.advanceMs(9_000);

        assertThat(waitsTold(first, ApiKeys.PRODUCE, 9)).containsExactly(1_000, 4_000, 4_000, 4_000);
        assertThat(waitsTold(second, ApiKeys.PRODUCE, 9)).containsExactly(3_000, 4_000, 4_000);
        assertThat(waitsTold(stranger, ApiKeys.PRODUCE, 9)).containsExactly(0, 0, 0);
    }

    @Test
    void aConnectionThatWaitsIsNotIdle() {
        setRates(RATE, null);
        EmbeddedChannel channel = connect("ada");

        produce(channel, 1, 31_000);
        loop.advanceMs(30_000 + IDLE_MS / 2);
        assertThat(channel.isOpen()).isTrue();

        loop.advanceMs(IDLE_MS);
        assertThat(channel.isOpen()).isFalse();
    }

    @Test
    void changingOrRemovingTheQuotaEndsTheWaitAndTheDebt() {
        setRates(RATE, null);
        EmbeddedChannel channel = connect("ada");
        produce(channel, 4, 100_000);

        setRates(RATE, RATE);
        loop.advanceMs(Throttle.LOOK_AGAIN_MS);
        assertThat(servedAtMs).as("the other direction changed").hasSize(1);

        setRates(10 * RATE, null);
        loop.advanceMs(Throttle.LOOK_AGAIN_MS);
        setRates(RATE, null);
        loop.advanceMs(Throttle.LOOK_AGAIN_MS);
        setRates(null, null);
        loop.advanceMs(Throttle.LOOK_AGAIN_MS);

        assertThat(waitsTold(channel, ApiKeys.PRODUCE, 9)).containsExactly(99_000, 9_000, 99_000, 0);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 7, 8, FETCH_VERSION})
    void aFetchIsCutToOneSecondOfTheRateAndTheNextWaitsUntilItsReplyIsPaidFor(int version) {
        setRates(null, RATE);
        EmbeddedChannel channel = connect("ada");

        for (int i = 0; i < 3; i++) {
            fetch(channel, version);
        }
        loop.advanceMs(5_000);

        assertThat(servedAtMs).containsExactly(0L, 2_000L, 5_000L);
        assertThat(fetchLimits).containsOnly(1_000);
        assertThat(waitsTold(channel, ApiKeys.FETCH, version)).containsExactly(2_000, 3_000, 3_000);
    }

    @Test
    void aReaderGainsNothingByReconnectingButGetsItsTurn() {
        setRates(null, RATE);
        fetch(connect("ada"), FETCH_VERSION);
        int emptyReplyBytes = new FetchResponseData().size(new ObjectSerializationCache(), (short) FETCH_VERSION);

        EmbeddedChannel again = connect("ada");
        fetch(again, FETCH_VERSION);
        assertThat(waitsTold(again, ApiKeys.FETCH, FETCH_VERSION)).containsExactly(2_000 + emptyReplyBytes);

        fetch(again, FETCH_VERSION);
        loop.advanceMs(3_000);
        assertThat(servedAtMs).containsExactly(0L, 2_000L + emptyReplyBytes);
    }
}
