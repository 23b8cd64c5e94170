package dev.headrace.server.network;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.login.Logins;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.fuzz.TrackedBuffers;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.ApiTable;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Gatekeeper;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.PipelinedHandler;
import dev.headrace.server.api.logins.SaslAuthenticateHandler;
import dev.headrace.server.api.logins.SaslHandshakeHandler;
import dev.headrace.server.login.Authenticator;
import dev.headrace.server.login.Sessions;
import dev.headrace.server.login.TokenValidator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;

/** One connection to a client port, without HTTP, whose handlers only take note of what reaches them. */
final class FuzzedPort {
    static final int MAX_FRAME_BYTES = 64 << 10;

    /** Those that are served by taking note. */
    static final List<ApiKeys> NOTED = ApiKeys.brokerApis().stream()
            .filter(ApiKeys::hasValidVersion)
            .filter(key -> !Set.of(ApiKeys.API_VERSIONS, ApiKeys.SASL_HANDSHAKE, ApiKeys.SASL_AUTHENTICATE)
                    .contains(key))
            .toList();

    /** The request is kept as its hash, since a Produce's records do not outlive its frame. */
    record Served(String user, ApiKeys key, short version, int hash) {
        Served(String user, short version, ApiMessage request) {
            this(user, ApiKeys.forId(request.apiKey()), version, request.hashCode());
        }
    }

    final List<Served> served = new ArrayList<>();

    private final FakeScheduler loop = new FakeScheduler();
    private final TrackedBuffers buffers = new TrackedBuffers();
    private final EmbeddedChannel channel = new EmbeddedChannel();
    private final FrameBudget budget =
            new FrameBudget(new NetworkLimits(MAX_FRAME_BYTES, 1 << 20, 1 << 20, 600_000, 1, 1));
    private final int readBytes;

    FuzzedPort(Logins logins, TokenValidator tokens, int readBytes) {
        this.readBytes = readBytes;
        var sessions = new Sessions(new Authenticator(() -> logins, loop, loop), tokens, 60_000);
        var handlers = new ArrayList<Handler<?, ?>>(
                List.of(new SaslHandshakeHandler(sessions), new SaslAuthenticateHandler(sessions)));
        NOTED.stream().filter(key -> key != ApiKeys.PRODUCE).forEach(key -> handlers.add(new Noting(key)));
        var apis = new ApiTable(
                new Noting(ApiKeys.PRODUCE), handlers, new Gatekeeper(() -> ClusterImage.EMPTY, null), "cluster", 1);
        Consumer<ChannelPipeline> kafka = pipeline -> pipeline.addLast(new KafkaConnection(
                channel,
                loop,
                new Dispatcher(apis, sessions.create(Origin.caller(channel), loop), loop, new DecodedRequests(1 << 20)),
                budget,
                600_000,
                new Traffic()));
        channel.config().setAllocator(buffers);
        channel.pipeline().addLast(new ProtocolSwitch(null, completedFuture(kafka), new Complaints("fuzzed"), 600_000));
    }

    /** Returns all that comes back. */
    ByteBuffer send(byte[] bytes) {
        for (int at = 0; at < bytes.length && channel.isOpen(); at += readBytes) {
            channel.writeInbound(buffers.copyOf(bytes, at, Math.min(bytes.length, at + readBytes)));
            loop.runDue();
        }
        // Failed logins are answered late.
        loop.advanceMs(1_000);
        ByteBuf replies = Unpooled.buffer();
        for (ByteBuf part = channel.readOutbound(); part != null; part = channel.readOutbound()) {
            replies.writeBytes(part);
            part.release();
        }
        return replies.nioBuffer();
    }

    boolean isOpen() {
        return channel.isOpen();
    }

    void closeLeavingNothing() {
        channel.finishAndReleaseAll();
        loop.advanceMs(10_000);
        buffers.assertAllReleased();
        assertThat(budget.lentBytes()).as("bytes of the budget still lent").isZero();
        assertThat(loop.pendingTasks()).as("timers left").isZero();
    }

    private final class Noting implements Handler<ApiMessage, ApiMessage>, PipelinedHandler<ApiMessage> {
        private final Api<ApiMessage> api;

        Noting(ApiKeys key) {
            api = Api.of(key, ApiMessage.class, key.oldestVersion(), key.latestVersion(), Permission.ANYONE);
        }

        @Override
        public Api<ApiMessage> api() {
            return api;
        }

        @Override
        public CompletableFuture<ApiMessage> handle(ApiMessage request, Call call) {
            String user = call.caller().principal().getName();
            served.add(new Served(user, call.version(), request));
            return completedFuture(api.key().messageType.newResponse());
        }

        @Override
        public Lane<ApiMessage> openLane() {
            return (request, frame, call, ticket) -> {
                ApiMessage reply = handle(request, call).join();
                ticket.admit();
                ticket.reply(reply);
                ticket.settle();
            };
        }
    }
}
