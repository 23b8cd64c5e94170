package dev.headrace.server.network;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.User;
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
import dev.headrace.server.api.logins.SaslAuthenticateHandler;
import dev.headrace.server.api.logins.SaslHandshakeHandler;
import dev.headrace.server.login.Authenticator;
import dev.headrace.server.login.Identity;
import dev.headrace.server.login.Session;
import dev.headrace.server.login.Sessions;
import dev.headrace.server.login.Verdict;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ClientFinalMessage;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ClientFirstMessage;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ServerFirstMessage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The states of a connection's login, on a fake clock. Stock clients log in in {@code LoginsTest}. */
class SaslTest {
    private static final User ADA = User.withPassword("ada", "hers", new Random(1));
    private static final User BOB = User.withPassword("bob", "his", new Random(2));
    private static final Logins OPEN =
            Logins.NONE.keyedBy(Secret.randomKey(new Random(3))).with(ADA).with(BOB);
    private static final long LIFETIME_MS = 60_000;

    private final FakeScheduler loop = new FakeScheduler();
    private final List<EmbeddedChannel> channels = new ArrayList<>();
    private Logins logins = OPEN.asRequired();
    private Sessions sessions = sessions(0);

    private static final class NoProduce implements PipelinedHandler<ProduceRequestData> {
        @Override
        public Api<ProduceRequestData> api() {
            return Api.of(ApiKeys.PRODUCE, ProduceRequestData.class, 3, 13, Permission.ANYONE);
        }

        @Override
        public Lane<ProduceRequestData> openLane() {
            return (request, frame, call, ticket) -> {
                throw new AssertionError("A Produce got through");
            };
        }
    }

    private static final class WhoAmI implements Handler<MetadataRequestData, MetadataResponseData> {
        @Override
        public Api<MetadataRequestData> api() {
            return Api.of(ApiKeys.METADATA, MetadataRequestData.class, 0, 13, Permission.ANYONE);
        }

        @Override
        public CompletableFuture<MetadataResponseData> handle(MetadataRequestData request, Call call) {
            return completedFuture(new MetadataResponseData()
                    .setClusterId(call.caller().principal().getName()));
        }
    }

    private final class Client {
        final EmbeddedChannel channel = new EmbeddedChannel();

        Client() {
            this(KafkaPrincipal.ANONYMOUS);
        }

        Client(KafkaPrincipal certified) {
            var apis = new ApiTable(
                    new NoProduce(),
                    List.of(new WhoAmI(), new SaslHandshakeHandler(sessions), new SaslAuthenticateHandler(sessions)),
                    new Gatekeeper(() -> ClusterImage.EMPTY, () -> {
                        throw new AssertionError("Nothing is refused");
                    }),
                    "cluster",
                    1);
            var caller = new Caller(certified, InetAddress.getLoopbackAddress(), "default");
            var budget = new FrameBudget(new NetworkLimits(8 << 20, 1 << 20, 1 << 20, 600_000, 100, 100));
            channel.pipeline()
                    .addLast(new KafkaConnection(
                            channel,
                            loop,
                            new Dispatcher(apis, sessions.create(caller, loop), loop, new DecodedRequests(1 << 20)),
                            budget,
                            600_000,
                            new Traffic()));
            channels.add(channel);
        }

        ByteBuf exchange(ByteBuf bytes) {
            channel.writeInbound(bytes);
            loop.advanceMs(250);
            ByteBuf all = Unpooled.buffer();
            for (ByteBuf part = channel.readOutbound(); part != null; part = channel.readOutbound()) {
                all.writeBytes(part);
                part.release();
            }
            return all;
        }

        /** Null if there is no reply. */
        ApiMessage call(ApiMessage request, int version) {
            ByteBuf reply = exchange(Requests.frame(request, version, 1));
            var header = new RequestHeader(ApiKeys.forId(request.apiKey()), (short) version, "test", 1);
            return reply.isReadable()
                    ? AbstractResponse.parseResponse(reply.skipBytes(4).nioBuffer(), header)
                            .data()
                    : null;
        }

        Errors handshake(String mechanism, int version) {
            var reply =
                    (SaslHandshakeResponseData) call(new SaslHandshakeRequestData().setMechanism(mechanism), version);
            return Errors.forCode(reply.errorCode());
        }

        SaslAuthenticateResponseData say(String message) {
            return (SaslAuthenticateResponseData)
                    call(new SaslAuthenticateRequestData().setAuthBytes(message.getBytes(UTF_8)), 2);
        }

        SaslAuthenticateResponseData logIn(String mechanism, String message) {
            assertThat(handshake(mechanism, 1)).isEqualTo(Errors.NONE);
            return say(message);
        }

        ByteBuf sayBare(String message) {
            return exchange(Unpooled.buffer().writeInt(message.length()).writeBytes(message.getBytes(UTF_8)));
        }

        String who() {
            var reply = (MetadataResponseData) call(new MetadataRequestData(), 12);
            assertThat(channel.isOpen()).isEqualTo(reply != null);
            return reply == null ? "closed" : reply.clusterId();
        }
    }

    private Sessions sessions(long maxLifetimeMs) {
        return new Sessions(new Authenticator(() -> logins, loop, loop), this::validate, maxLifetimeMs);
    }

    private CompletableFuture<Verdict> validate(String token) {
        var robot = new Identity(new KafkaPrincipal("User", "robot"), null, loop.wallClockMs() + 10_000);
        return completedFuture(
                switch (token) {
                    case "good" -> new Verdict.Accepted(robot);
                    case "later" -> new Verdict.Busy("no keys yet");
                    default -> new Verdict.Refused("the token has expired");
                });
    }

    private static String bearer(String authorizationId, String token) {
        return "n," + authorizationId + ",\1auth=Bearer " + token + "\1\1";
    }

    private Client loggedIn(String name, String password) {
        var client = new Client();
        assertThat(client.logIn("PLAIN", "\0" + name + "\0" + password).errorCode())
                .isZero();
        return client;
    }

    private void change(Logins next) {
        ClusterImage before = ClusterImage.EMPTY.withLogins(logins);
        logins = next;
        sessions.changed(before, before.withLogins(next));
        loop.runDue();
    }

    @AfterEach
    void closeChannels() {
        channels.forEach(EmbeddedChannel::finishAndReleaseAll);
    }

    @Test
    void beforeALoginOnlyApiVersionsAndSaslAreServed() {
        var asking = new Client();
        var producing = new Client();
        var halfway = new Client();
        var skipping = new Client();
        halfway.handshake("PLAIN", 1);

        assertThat(asking.call(new ApiVersionsRequestData(), 0)).isNotNull();
        assertThat(asking.who()).isEqualTo("closed");
        assertThat(producing.call(Requests.produce("t", 0, -1, MemoryRecords.EMPTY), 9))
                .isNull();
        assertThat(halfway.who()).isEqualTo("closed");
        assertThat(skipping.say("\0ada\0hers").errorCode()).isEqualTo(Errors.ILLEGAL_SASL_STATE.code());
        assertThat(channels).noneMatch(EmbeddedChannel::isOpen);
        assertThat(loggedIn("ada", "hers").who()).isEqualTo("ada");
    }

    @Test
    void aStrangerGetsLittleMemoryAndLittleTime() {
        var large = new Client();
        var silent = new Client();
        Client known = loggedIn("ada", "hers");
        Client knownAndLarge = loggedIn("ada", "hers");

        large.exchange(Unpooled.copyInt(Session.MAX_FRAME_BYTES_BEFORE_LOGIN + 1));
        knownAndLarge.exchange(Unpooled.copyInt(Session.MAX_FRAME_BYTES_BEFORE_LOGIN + 1));
        assertThat(large.channel.isOpen()).isFalse();
        assertThat(knownAndLarge.channel.isOpen()).isTrue();
        assertThat(silent.channel.isOpen()).isTrue();
        loop.advanceMs(30_000);

        assertThat(silent.channel.isOpen()).isFalse();
        assertThat(known.who()).isEqualTo("ada");
    }

    @Test
    void aFailedLoginIsAnsweredAndClosedWithoutQuotingTheClient() {
        List<List<String>> failures = List.of(
                List.of("PLAIN", "\0ada\0sesame"),
                List.of("PLAIN", "sesame"),
                List.of("PLAIN", "bob\0ada\0hers"),
                List.of("SCRAM-SHA-256", "\0ada\0sesame"),
                List.of("SCRAM-SHA-256", "n,,n=" + "sesame".repeat(5_000) + ",r=1"),
                List.of("SCRAM-SHA-256", "n,,n=sesame,r=1,tokenauth=true"),
                List.of("OAUTHBEARER", bearer("", "sesame")),
                List.of("OAUTHBEARER", bearer("a=admin", "good")),
                List.of("OAUTHBEARER", "n,,\1" + "k=sesame\1".repeat(3_000) + "\1"),
                List.of("OAUTHBEARER", "sesame"));

        for (List<String> failure : failures) {
            SaslAuthenticateResponseData reply = new Client().logIn(failure.get(0), failure.get(1));
            assertThat(reply.errorCode()).isEqualTo(Errors.SASL_AUTHENTICATION_FAILED.code());
            assertThat(reply.errorMessage()).contains(failure.get(0)).doesNotContain("sesame");
        }
        assertThat(new Client().handshake("GSSAPI", 1)).isEqualTo(Errors.UNSUPPORTED_SASL_MECHANISM);
        assertThat(channels).noneMatch(EmbeddedChannel::isOpen);
    }

    @Test
    void scramTreatsAnUnknownNameAsAUserWithAnotherPassword() {
        List<SaslAuthenticateResponseData> verdicts = new ArrayList<>();
        List<String> salts = new ArrayList<>();
        for (String name : List.of("ada", "eve", "eve")) {
            var client = new Client();
            String[] challenge = new String(
                            client.logIn("SCRAM-SHA-256", "n,,n=" + name + ",r=1")
                                    .authBytes(),
                            UTF_8)
                    .split(",", -1);
            salts.add(new String(Base64.getDecoder().decode(challenge[1].substring(2)), UTF_8));
            assertThat(challenge[2]).isEqualTo("i=8192");
            verdicts.add(client.say(
                    "c=biws," + challenge[0] + ",p=" + Base64.getEncoder().encodeToString(new byte[32])));
        }

        assertThat(salts).allMatch(salt -> salt.matches("[0-9a-z]{24,26}"));
        assertThat(salts.get(1)).isEqualTo(salts.get(2)).isNotEqualTo(salts.get(0));
        assertThat(verdicts).containsOnly(verdicts.get(0));
        assertThat(verdicts.get(0).errorMessage()).contains("the user name or the password is wrong");
    }

    /** Ada's exchange, up to the last message, which is returned. */
    private static String prove(Client client, UnaryOperator<String> echo) throws Exception {
        var hello = new ClientFirstMessage("ada", "mine", Map.of());
        var challenge = new ServerFirstMessage(client.logIn("SCRAM-SHA-256", new String(hello.toBytes(), UTF_8))
                .authBytes());
        var answer = new ClientFinalMessage("n,,".getBytes(UTF_8), echo.apply(challenge.nonce()));
        var scram = new ScramFormatter(ScramMechanism.SCRAM_SHA_256);
        byte[] salted = scram.saltedPassword("hers", challenge.salt(), challenge.iterations());
        answer.proof(scram.clientProof(salted, hello, challenge, answer));
        return new String(answer.toBytes(), UTF_8);
    }

    @Test
    void aProofCountsOnlyForItsOwnNonceWhichOldLibrdkafkaPrefixes() throws Exception {
        var exact = new Client();
        var librdkafka = new Client();
        var otherNonce = new Client();
        var repeating = new Client();
        String proof = prove(exact, nonce -> nonce);
        prove(repeating, nonce -> nonce);

        exact.say(proof);
        librdkafka.say(prove(librdkafka, nonce -> "mine" + nonce));
        otherNonce.say(prove(otherNonce, nonce -> "mine"));
        repeating.say(proof);

        assertThat(List.of(exact.who(), librdkafka.who())).containsOnly("ada");
        assertThat(channels).filteredOn(EmbeddedChannel::isOpen).containsExactly(exact.channel, librdkafka.channel);
    }

    @Test
    void aPasswordThatChangedAfterTheChallengeIsWrong() throws Exception {
        var client = new Client();
        String proof = prove(client, nonce -> nonce);

        change(logins.with(new User("ada", ADA.id(), BOB.credentials())));

        assertThat(client.say(proof).errorMessage()).contains("password is wrong");
    }

    @Test
    void afterAHandshakeOfVersionZeroMessagesAreBare() {
        var right = new Client();
        var wrong = new Client();
        right.handshake("PLAIN", 0);
        wrong.handshake("PLAIN", 0);

        assertThat(right.sayBare("\0bob\0his")).isEqualTo(Unpooled.buffer().writeInt(0));
        assertThat(wrong.sayBare("\0a\0b").isReadable()).isFalse();

        assertThat(right.who()).isEqualTo("bob");
        assertThat(wrong.channel.isOpen()).isFalse();
    }

    @Test
    void aLoginExpiresUnlessTheSameUserRenewsItInTheSameWay() {
        sessions = sessions(LIFETIME_MS);
        Client renewing = loggedIn("ada", "hers");
        Client idle = loggedIn("ada", "hers");
        Client changingUser = loggedIn("ada", "hers");
        Client changingMechanism = loggedIn("ada", "hers");
        loop.advanceMs(LIFETIME_MS);

        assertThat(renewing.logIn("PLAIN", "\0ada\0hers").sessionLifetimeMs()).isEqualTo(LIFETIME_MS);
        assertThat(changingUser.logIn("PLAIN", "\0bob\0his").errorMessage()).contains("cannot change its user");
        assertThat(changingMechanism.handshake("SCRAM-SHA-256", 1)).isEqualTo(Errors.UNSUPPORTED_SASL_MECHANISM);

        assertThat(idle.who()).isEqualTo("closed");
        assertThat(renewing.who()).isEqualTo("ada");
        assertThat(channels).filteredOn(EmbeddedChannel::isOpen).containsExactly(renewing.channel);
    }

    @Test
    void aTokensLoginEndsWithTheTokenAndOneThatCannotBeJudgedGetsNoVerdict() {
        var client = new Client();

        assertThat(client.logIn("OAUTHBEARER", bearer("a=robot", "good")).sessionLifetimeMs())
                .isEqualTo(10_000);
        assertThat(client.who()).isEqualTo("robot");
        loop.advanceMs(10_000);

        assertThat(client.who()).isEqualTo("closed");
        assertThat(new Client().logIn("OAUTHBEARER", bearer("", "later"))).isNull();
        assertThat(channels).noneMatch(EmbeddedChannel::isOpen);
    }

    @Test
    void aDeletionEndsConnectionsEvenIfTheNameIsTakenAgainButANewPasswordDoesNot() {
        Client ada = loggedIn("ada", "hers");
        Client bob = loggedIn("bob", "his");

        change(logins.with(new User("ada", ADA.id(), BOB.credentials()))
                .with(new User("bob", ADA.id(), BOB.credentials())));
        assertThat(bob.channel.isOpen()).isFalse();
        assertThat(ada.who()).isEqualTo("ada");

        logins = logins.without("ada");
        assertThat(ada.who()).as("even before the listener is told").isEqualTo("closed");
    }

    @Test
    void closingAnOpenClusterEndsOnlyAnonymousConnections() {
        logins = Logins.NONE;
        var anonymous = new Client();
        assertThat(anonymous.handshake("PLAIN", 1)).isEqualTo(Errors.ILLEGAL_SASL_STATE);
        assertThat(anonymous.who()).isEqualTo("ANONYMOUS");
        change(OPEN);
        Client early = loggedIn("ada", "hers");
        var certified = new Client(new KafkaPrincipal("User", "CN=app"));
        var silent = new Client();

        change(OPEN.asRequired());

        assertThat(anonymous.channel.isOpen()).isFalse();
        assertThat(silent.channel.isOpen()).isTrue();
        loop.advanceMs(30_000);
        assertThat(silent.channel.isOpen()).isFalse();
        assertThat(early.who()).isEqualTo("ada");
        assertThat(certified.who()).isEqualTo("CN=app");
    }

    @Test
    void aLoginReplacesACertificatesNameButOnlyAtTheStart() {
        var client = new Client(new KafkaPrincipal("User", "CN=app"));
        var late = new Client(new KafkaPrincipal("User", "CN=app"));
        late.who();

        client.logIn("PLAIN", "\0ada\0hers");

        assertThat(client.handshake("PLAIN", 1)).isEqualTo(Errors.ILLEGAL_SASL_STATE);
        assertThat(client.who()).isEqualTo("ada");
        assertThat(late.handshake("PLAIN", 1)).isEqualTo(Errors.ILLEGAL_SASL_STATE);
    }
}
