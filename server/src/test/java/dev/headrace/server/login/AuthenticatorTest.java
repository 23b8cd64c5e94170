package dev.headrace.server.login;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.apache.kafka.common.security.scram.internals.ScramMechanism.SCRAM_SHA_256;
import static org.apache.kafka.common.security.scram.internals.ScramMechanism.SCRAM_SHA_512;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.login.Credential;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.User;
import dev.headrace.protocol.FakeScheduler;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored") // Many attempts are made only for what they cost.
class AuthenticatorTest {
    private static final InetAddress HERE = address("192.0.2.1");
    private static final InetAddress THERE = address("192.0.2.2");
    private static final User ADA = user("ada", "right", 1);
    private static final Verdict ADA_ACCEPTED = new Verdict.Accepted(Identity.of(ADA));

    private final FakeScheduler clock = new FakeScheduler();
    private final Queue<Runnable> hashing = new ArrayDeque<>();
    private Logins logins = Logins.NONE.keyedBy(Secret.randomKey(new Random(1))).with(ADA);
    private final Authenticator authenticator = new Authenticator(() -> logins, hashing::add, clock);

    private static InetAddress address(String literal) {
        return NetUtil.createInetAddressFromIpAddressString(literal);
    }

    private static User user(String name, String password, int iterations) {
        byte[] salt = Credential.newSalt(new Random(name.hashCode()));
        return new User(
                name,
                new Uuid(1, name.hashCode()),
                List.of(Credential.ofPassword(SCRAM_SHA_256, iterations, salt, password)));
    }

    private CompletableFuture<Verdict> attempt(String name, String password, InetAddress from) {
        CompletableFuture<Verdict> verdict = authenticator.checkPassword(name, password, from);
        hash();
        return verdict;
    }

    private void hash() {
        while (!hashing.isEmpty()) {
            hashing.remove().run();
        }
    }

    @Test
    void aPasswordIsHashedOffTheCallersThreadAndThenRecognizedUntilItChanges() {
        CompletableFuture<Verdict> first = authenticator.checkPassword("ada", "right", HERE);
        assertThat(first).isNotDone();
        hash();
        assertThat(first).isCompletedWithValue(ADA_ACCEPTED);
        assertThat(authenticator.checkPassword("ada", "right", HERE)).isCompletedWithValue(ADA_ACCEPTED);
        CompletableFuture<Verdict> wrong = attempt("ada", "wrong", HERE);

        logins = logins.with(user("ada", "new", 1));
        CompletableFuture<Verdict> old = attempt("ada", "right", HERE);
        clock.advanceMs(Authenticator.FAILURE_DELAY_MS);

        assertThat(wrong).isCompletedWithValue(Verdict.WRONG_PASSWORD);
        assertThat(old).isCompletedWithValue(Verdict.WRONG_PASSWORD);
        assertThat(attempt("ada", "new", HERE)).isCompletedWithValue(ADA_ACCEPTED);
    }

    @Test
    void anUnknownUserIsRefusedInTheSameWordsAtTheSameMomentHoweverLongHashingTook() {
        CompletableFuture<Verdict> known = attempt("ada", "wrong", HERE);
        CompletableFuture<Verdict> empty = attempt("ada", "", HERE);
        CompletableFuture<Verdict> unknown = authenticator.checkPassword("eve", "wrong", HERE);
        assertThat(hashing).hasSize(1);
        clock.advanceMs(100);
        hash();

        clock.advanceMs(Authenticator.FAILURE_DELAY_MS - 101);
        assertThat(List.of(known, empty, unknown)).noneMatch(CompletableFuture::isDone);
        clock.advanceMs(1);
        assertThat(List.of(known, empty, unknown))
                .allSatisfy(verdict -> assertThat(verdict).isCompletedWithValue(Verdict.WRONG_PASSWORD));
    }

    @Test
    void afterRepeatedFailuresEvenTheRightPasswordWaitsButOnlyForThatNameAndAddress() {
        logins = logins.with(user("bob", "his", 1));
        IntStream.range(0, 8).forEach(i -> attempt("ada", "wrong", HERE));

        CompletableFuture<Verdict> right = attempt("ada", "right", HERE);

        assertThat(attempt("ada", "right", THERE)).isCompletedWithValue(ADA_ACCEPTED);
        assertThat(attempt("bob", "his", HERE)).isDone();
        clock.advanceMs(2_999);
        assertThat(right).isNotDone();
        clock.advanceMs(1);
        assertThat(right).isCompletedWithValue(ADA_ACCEPTED);
        assertThat(attempt("ada", "right", HERE)).isCompletedWithValue(ADA_ACCEPTED);
    }

    @Test
    void manyAttemptsAtOnceGetOnlyAFewVerdicts() {
        List<CompletableFuture<Verdict>> wrong = IntStream.range(0, 100)
                .mapToObj(i -> authenticator.checkPassword("ada", "wrong", HERE))
                .toList();
        CompletableFuture<Verdict> right = attempt("ada", "right", HERE);
        CompletableFuture<Verdict> unchecked = authenticator.checkPassword("ada", "wrong", HERE);
        assertThat(hashing).isEmpty();
        clock.advanceMs(Authenticator.MAX_WAIT_MS);

        assertThat(wrong.stream().map(verdict -> verdict.getNow(null)))
                .filteredOn(Verdict.WRONG_PASSWORD::equals)
                .hasSize(11);
        assertThat(right.getNow(null)).isInstanceOf(Verdict.Busy.class).isEqualTo(unchecked.getNow(null));
    }

    @Test
    void aRecognizedPasswordDoesNotOvertakeTheGuessesBeforeIt() {
        attempt("ada", "right", THERE);
        IntStream.range(0, 100).forEach(i -> authenticator.checkPassword("ada", "wrong", HERE));

        CompletableFuture<Verdict> right = attempt("ada", "right", HERE);
        clock.advanceMs(Authenticator.MAX_WAIT_MS);

        assertThat(right.getNow(null)).isInstanceOf(Verdict.Busy.class);
    }

    @Test
    void anAddressThatTriesManyNamesIsSlowedTogetherWithItsIpv6Network() {
        IntStream.range(0, 110).forEach(i -> attempt("name" + i, "wrong", address("2001:db8::" + i)));

        assertThat(attempt("ada", "right", address("2001:db8::ffff"))).isNotDone();
        assertThat(attempt("ada", "right", address("2001:db8:1::1"))).isDone();
    }

    @Test
    void theOldestFailuresAreForgottenWhenTooManyAreRemembered() {
        var failures = new Failures();
        IntStream.range(0, 10).forEach(i -> failures.add(HERE, "ada", 0));
        IntStream.range(1, Failures.MAX_REMEMBERED).forEach(i -> failures.add(THERE, "name" + i, 0));
        assertThat(failures.waitMs(HERE, "ada", 0)).isEqualTo(5_000);

        failures.add(THERE, "one more", 0);

        assertThat(failures.waitMs(HERE, "ada", 0)).isZero();
    }

    @Test
    void checksThatWaitForAThreadAreBounded() {
        IntStream.range(0, Authenticator.MAX_CHECKS_WAITING)
                .forEach(i -> authenticator.checkPassword("ada", "right", HERE));
        CompletableFuture<Verdict> tooMany = authenticator.checkToken("token", token -> completedFuture(ADA_ACCEPTED));
        clock.advanceMs(Authenticator.FAILURE_DELAY_MS);
        assertThat(tooMany).isCompletedWithValue(Authenticator.OVERLOADED);

        hash();
        CompletableFuture<Verdict> later = authenticator.checkToken("token", token -> completedFuture(ADA_ACCEPTED));
        hash();
        assertThat(later).isCompletedWithValue(ADA_ACCEPTED);
    }

    @Test
    void aDecoyIsTheSameOnEveryNodeAndDiffersByNameMechanismAndCluster() {
        Credential decoy = new Decoys(logins).forScram("eve", SCRAM_SHA_256);
        Logins elsewhere = Logins.NONE.keyedBy(Secret.randomKey(new Random(2))).with(ADA);

        assertThat(new Decoys(logins.with(user("bob", "his", 1))).forScram("eve", SCRAM_SHA_256))
                .isEqualTo(decoy);
        assertThat(new String(decoy.salt().bytes(), US_ASCII)).matches("[0-9a-z]{24,26}");
        assertThat(List.of(
                        decoy.salt(),
                        new Decoys(logins).forScram("eva", SCRAM_SHA_256).salt(),
                        new Decoys(logins).forScram("eve", SCRAM_SHA_512).salt(),
                        new Decoys(elsewhere).forScram("eve", SCRAM_SHA_256).salt()))
                .doesNotHaveDuplicates();
    }

    @Test
    void decoysHaveTheIterationsAndSaltSizesOfRealUsers() {
        Credential odd = Credential.ofPassword(SCRAM_SHA_256, 7, new byte[64], "his");
        var decoys = new Decoys(logins.with(new User("bob", new Uuid(2, 2), List.of(odd))));

        assertThat(IntStream.range(0, 50)
                        .mapToObj(i -> decoys.forScram("name" + i, SCRAM_SHA_256))
                        .map(decoy -> decoy.iterations() + " " + (decoy.salt().bytes().length == 64)))
                .containsOnly("1 false", "7 true");
    }
}
