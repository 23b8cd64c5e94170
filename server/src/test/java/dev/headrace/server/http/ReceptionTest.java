package dev.headrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.command.RequireLogins;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.User;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.server.login.Authenticator;
import dev.headrace.server.metrics.Metrics;
import dev.headrace.server.token.BearerTokens;
import dev.headrace.server.token.TokenApi;
import dev.headrace.server.token.TokenIssuer;
import io.netty.channel.embedded.EmbeddedChannel;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Host names and logins. All the requests of a test share one connection, as those of a proxy do. */
class ReceptionTest {
    private static final String PASSWORD = "sésame:1";
    private static final User ADMIN = User.withPassword("admin", PASSWORD, new Random(1));
    private static final String RIGHT = basic("admin:" + PASSWORD);

    private final InMemoryCluster cluster = new InMemoryCluster();
    private final FakeScheduler clock = new FakeScheduler();
    private final Metrics metrics = new Metrics();
    private final EmbeddedChannel channel = new EmbeddedChannel();
    private int hashes;

    @BeforeEach
    void serve() {
        var issuer = new Serving<TokenIssuer>();
        var api = new TokenApi(issuer);
        issuer.begin(new TokenIssuer(cluster, InstantSource.system(), new Random(2), Runnable::run));
        var authenticator = new Authenticator(
                () -> cluster.image().logins(),
                task -> {
                    hashes++;
                    task.run();
                },
                clock);
        var tokens = new BearerTokens(null, () -> cluster.image().logins(), InstantSource.system(), Runnable::run);
        HttpService.forClientPort(
                        Optional::empty,
                        Optional::empty,
                        metrics,
                        api.routes(),
                        Runnable::run,
                        cluster::audit,
                        cluster::image)
                .answeringTo(new ExpectedHosts(List.of("Node-1.example", "*.proxy.example")))
                .withLogins(new HttpLogins(cluster::image, () -> true, authenticator, tokens))
                .install(channel.pipeline());
    }

    @AfterEach
    void close() {
        channel.finishAndReleaseAll();
        metrics.close();
    }

    @Test
    void anUnexpectedNameIsRefusedOnEveryPathButTheProbes() {
        for (String host : List.of(
                "rebound.example:9092",
                "localhost.rebound.example",
                "127.0.0.1.rebound.example",
                "proxy.example",
                "notproxy.example",
                "localhost\r\nHost: rebound.example")) {
            for (String call :
                    List.of("GET /", "GET /metrics", "GET /none", "GET /api/v1/whoami", "POST /api/v1/tokens")) {
                assertThat(send(call, "Host: " + host))
                        .as(host)
                        .startsWith("HTTP/1.1 403")
                        .contains("UNEXPECTED_HOST");
            }
            assertThat(send("GET /healthz", "Host: " + host)).startsWith("HTTP/1.1 200");
            assertThat(send("GET /readyz?full", "Host: " + host)).startsWith("HTTP/1.1 200");
        }
    }

    @Test
    void itsOwnNamesAndAnyAddressAreExpectedForAPagesWritesToo() {
        for (String host :
                List.of("localhost", "10.1.2.3:80", "[::1]:9092", "[::1]", "NODE-1.example.:1", "a.b.proxy.example")) {
            assertThat(send("POST /api/v1/tokens/revoke", "Host: " + host + "\r\nOrigin: https://" + host))
                    .as(host)
                    .startsWith("HTTP/1.1 200");
        }
    }

    @Test
    void theSettingTakesOnlyNames() {
        assertThat(ExpectedHosts.SETTING.parse("a.example, *.b.example,*")).hasSize(3);
        for (String wrong : List.of("https://a.example", "a.example:443", "*example", "a.*")) {
            assertThatThrownBy(() -> ExpectedHosts.SETTING.parse(wrong)).hasMessageContaining("no scheme or port");
        }
    }

    @Test
    void aClusterWithoutUsersPassesOverTheHeader() {
        assertThat(whoAmI(basic("proxy:secret"))).contains("User:ANONYMOUS");
    }

    @Test
    void aLoginCountsForOneRequestAndItsPasswordIsHashedOnce() {
        requireLogins();

        assertThat(whoAmI(RIGHT)).contains("User:admin");
        assertThat(whoAmI(RIGHT)).contains("User:admin");
        assertThat(hashes).isEqualTo(1);
        assertThat(whoAmI("Host: localhost")).startsWith("HTTP/1.1 401").contains("www-authenticate: Basic");
        assertThat(send("GET /readyz", basic("admin:wrong"))).startsWith("HTTP/1.1 200");
    }

    @Test
    void aWrongPasswordAndAnUnknownUserGetTheSameLateReply() {
        requireLogins();

        String wrong = late(basic("admin:wrong"));

        assertThat(wrong).startsWith("HTTP/1.1 401").contains("LOGIN_FAILED").isEqualTo(late(basic("nobody:wrong")));
    }

    @Test
    void aMalformedHeaderIsRefusedWithoutBeingQuoted() {
        requireLogins();

        for (String header : List.of(
                "Authorization: hunter2",
                "Authorization: Digest hunter2",
                "Authorization: Basic hunter2!",
                basic("hunter2"),
                RIGHT + "\r\n" + RIGHT)) {
            assertThat(whoAmI(header)).as(header).startsWith("HTTP/1.1 401").doesNotContain("hunter2");
        }
    }

    @Test
    void aPasswordBuysATokenWhichBuysNoneAndCanBeRevoked() {
        requireLogins();
        String reply = send("POST /api/v1/tokens", RIGHT);
        String bearer = "Authorization: bearer " + reply.replaceFirst("(?s).*\"token\":\"([^\"]+)\".*", "$1");

        assertThat(reply).contains("\"expiresInSeconds\":900", "cache-control: no-store");
        assertThat(whoAmI(bearer)).contains("User:admin");
        assertThat(send("POST /api/v1/tokens", bearer))
                .startsWith("HTTP/1.1 409")
                .contains("PASSWORD_REQUIRED");

        assertThat(send("POST /api/v1/tokens/revoke", bearer)).startsWith("HTTP/1.1 200");
        assertThat(late(bearer)).startsWith("HTTP/1.1 401");
        assertThat(cluster.image().audit().entries())
                .anyMatch(each -> each.entry().deed().action().equals("token.revoke"));
    }

    @Test
    void aCrossSiteWriteIsForbiddenWithOrWithoutALogin() {
        requireLogins();
        for (String login : List.of("", "\r\n" + RIGHT)) {
            assertThat(send("POST /api/v1/tokens", "Origin: http://other.invalid" + login))
                    .startsWith("HTTP/1.1 403")
                    .contains("CROSS_SITE_REQUEST");
        }
    }

    @Test
    void aTokenLivesAnHourAtMost() {
        requireLogins();
        String head = "POST /api/v1/tokens HTTP/1.1\r\n" + RIGHT
                + "\r\nContent-Type: application/json\r\nContent-Length: 24\r\n\r\n";

        assertThat(RequestTest.send(channel, head + "{\"lifetimeSeconds\":3600}"))
                .contains("\"expiresInSeconds\":3600");
        assertThat(RequestTest.send(channel, head + "{\"lifetimeSeconds\":3601}"))
                .startsWith("HTTP/1.1 400");
    }

    private void requireLogins() {
        cluster.submit(new RequireLogins(ADMIN, Secret.randomKey(new Random(3))))
                .join();
    }

    private String late(String header) {
        assertThat(whoAmI(header)).isEmpty();
        clock.advanceMs(1_000);
        return RequestTest.send(channel, "");
    }

    private String whoAmI(String header) {
        return send("GET /api/v1/whoami", header);
    }

    private String send(String call, String headers) {
        return RequestTest.send(channel, call + " HTTP/1.1\r\n" + headers + "\r\n\r\n");
    }

    private static String basic(String pair) {
        return "Authorization: Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
    }
}
