package dev.headrace.server.token;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.command.AlterUser;
import dev.headrace.cluster.login.Credential;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.TokenKey;
import dev.headrace.cluster.login.User;
import dev.headrace.server.login.Identity;
import dev.headrace.server.login.Verdict;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.junit.jupiter.api.Test;

class IssuedTokensTest {
    private static final ScramMechanism MECHANISM = ScramMechanism.SCRAM_SHA_256;

    private final InMemoryCluster cluster = new InMemoryCluster();
    private final Random random = new Random(1);
    private long nowMs = 1_800_000_000_000L;
    private final InstantSource clock = () -> Instant.ofEpochMilli(nowMs);
    private final TokenIssuer issuer = new TokenIssuer(cluster, clock, random, Runnable::run);
    private final BearerTokens tokens = new BearerTokens(null, this::logins, clock, Runnable::run);
    private final User ada = setPassword("ada", "first");

    @Test
    void aTokenStandsForItsUserUntilItExpires() {
        String token = issue(ada, 60);

        assertThat(verdict(token))
                .isEqualTo(new Verdict.Accepted(new Identity(ada.principal(), ada.id(), nowMs + 60_000)));
        nowMs += 60_000;
        assertThat(verdict(token)).isEqualTo(Unaccepted.expired().verdict());
    }

    @Test
    void itEndsWithThePassword() {
        String token = issue(ada, 60);

        setPassword("ada", "second");

        assertNotValid(token);
    }

    @Test
    void itEndsWithItsUserEvenIfAnotherGetsTheSameNameAndCredential() {
        String token = issue(ada, 60);

        cluster.submit(new AlterUser("ada", cluster.freshId(), List.of(), List.of(MECHANISM), Secret.NONE))
                .join();
        assertNotValid(token);
        setPassword("ada", "first");
        assertNotValid(token);
    }

    @Test
    void itsClaimsCannotBeExchanged() {
        String[] own = issue(ada, 60).split("\\.", -1);
        String[] other = issue(setPassword("bob", "first"), 60).split("\\.", -1);

        assertNotValid(own[0] + "." + other[1] + "." + own[2]);
    }

    @Test
    void theKeyIsReplacedHourlyAndNoTokenEndsEarlyForIt() {
        issue(ada, 60);
        nowMs += TokenIssuer.ROTATE_AFTER_MS - 1_000;
        String late = issue(ada, 3_600);
        assertThat(logins().tokenKeys()).extracting(TokenKey::number).containsExactly(1L);

        nowMs += 1_000;
        issue(ada, 60);
        nowMs += TokenIssuer.ROTATE_AFTER_MS - 2_000;
        issue(ada, 60);
        assertThat(verdict(late)).isInstanceOf(Verdict.Accepted.class);

        nowMs += 2_000;
        issue(ada, 60);
        assertThat(logins().tokenKeys()).extracting(TokenKey::number).containsExactly(3L, 2L);
        assertThat(logins().tokenKeys()).extracting(TokenKey::secret).doesNotHaveDuplicates();
    }

    @Test
    void withoutAQuorumAnOldKeySignsUntilItsEndIsNear() {
        issue(ada, 60);
        TokenKey old = logins().tokenKeys().get(0);
        cluster.holdCommits();

        nowMs += 10 * TokenIssuer.ROTATE_AFTER_MS;
        assertThat(verdict(issue(ada, 3_600))).isInstanceOf(Verdict.Accepted.class);
        nowMs += 2 * TokenIssuer.ROTATE_AFTER_MS;
        assertThat(verdict(IssuedTokens.sign(ada, old, nowMs, nowMs + 60_000)))
                .isEqualTo(Unaccepted.expired().verdict());
        var waiting = issuer.issue(ada, 60);
        assertThat(waiting).isNotDone();

        cluster.releaseCommits();
        assertThat(verdict(waiting.join().token())).isInstanceOf(Verdict.Accepted.class);
    }

    @Test
    void twoNodesThatMakeTheFirstKeyAtOnceUseTheSameOne() {
        cluster.holdCommits();
        var one = issuer.issue(ada, 60);
        var two = new TokenIssuer(cluster, clock, random, Runnable::run).issue(ada, 60);
        cluster.releaseCommits();

        assertThat(logins().tokenKeys()).hasSize(1);
        assertThat(verdict(one.join().token())).isInstanceOf(Verdict.Accepted.class);
        assertThat(verdict(two.join().token())).isInstanceOf(Verdict.Accepted.class);
    }

    private User setPassword(String name, String password) {
        var credential = Credential.ofPassword(MECHANISM, 4096, new byte[] {1}, password);
        cluster.submit(new AlterUser(name, cluster.freshId(), List.of(credential), List.of(), Secret.NONE))
                .join();
        return logins().user(name);
    }

    private Logins logins() {
        return cluster.image().logins();
    }

    private String issue(User user, long lifetimeSeconds) {
        var issued = issuer.issue(user, lifetimeSeconds);
        assertThat(issued).isDone();
        return issued.join().token();
    }

    private Verdict verdict(String token) {
        return tokens.validate(token).join();
    }

    private void assertNotValid(String token) {
        assertThat(verdict(token)).isEqualTo(Unaccepted.notValid().verdict());
    }
}
