package dev.headrace.server.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.login.Credential;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.User;
import dev.headrace.protocol.Scheduler;
import dev.headrace.server.metrics.MetricSource;
import dev.headrace.server.metrics.Samples;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Judges every attempt to log in to a node, by whichever protocol, and slows those that fail. Any thread may call it,
 * and nothing blocks. A future may complete on any thread, and fails only for a bug.
 */
public final class Authenticator implements MetricSource {
    /** No failure is reported sooner, which hides how long the check took. */
    static final long FAILURE_DELAY_MS = 250;

    static final long MAX_WAIT_MS = 5_000;
    static final int MAX_CHECKS_WAITING = 1_000;

    static final Verdict OVERLOADED = new Verdict.Busy("too many logins are waiting; try again in a few seconds");
    private static final Verdict TOO_MANY_FAILURES =
            new Verdict.Busy("too many logins from this address have failed; try again in a few seconds");

    private final Supplier<Logins> logins;
    private final Executor threads;
    private final Scheduler clock;
    private final Semaphore room = new Semaphore(MAX_CHECKS_WAITING);
    private final Failures failures = new Failures();

    /** HTTP sends the password with every request, so one that was right is recognized by a quick, keyed hash. */
    private final Map<Uuid, Secret> recognized = new ConcurrentHashMap<>();

    private final Secret recognitionKey = Secret.randomKey(new SecureRandom());
    private final LongAdder accepted = new LongAdder();
    private final LongAdder refused = new LongAdder();
    private final LongAdder busy = new LongAdder();
    private volatile Decoys decoys = new Decoys(Logins.NONE);

    /** Passwords are hashed on {@code threads}, which must be no event loop. */
    public Authenticator(Supplier<Logins> logins, Executor threads, Scheduler clock) {
        this.logins = logins;
        this.threads = threads;
        this.clock = clock;
    }

    public CompletableFuture<Verdict> checkPassword(String name, String password, InetAddress from) {
        return judge(name, from, () -> {
            // A right guess must not overtake wrong ones, which cost their sender nothing until they have been hashed.
            Verdict known = room.availablePermits() == MAX_CHECKS_WAITING ? recognize(name, password) : null;
            return known != null
                    ? completedFuture(known)
                    : offLoop(() -> completedFuture(checkInTurn(name, password, from)), OVERLOADED);
        });
    }

    /** Tokens cannot be guessed, so a bad one is answered late but counts against nobody. */
    public CompletableFuture<Verdict> checkToken(String token, TokenValidator validator) {
        return checkToken(() -> validator.validate(token));
    }

    CompletableFuture<Verdict> checkToken(Supplier<CompletableFuture<Verdict>> check) {
        long startMs = clock.monotonicMs();
        return offLoop(check, OVERLOADED).thenCompose(verdict -> announce(verdict, startMs, 0));
    }

    /** For what is no attempt at any password, such as a malformed message. */
    CompletableFuture<Verdict> turnAway(Verdict verdict) {
        return announce(verdict, clock.monotonicMs(), 0);
    }

    /**
     * Runs the check of a password, unless its sender has failed too often. A success waits as long as a failure
     * would, or a guesser could take silence for a no and go on to the next guess.
     */
    CompletableFuture<Verdict> judge(String name, InetAddress from, Supplier<CompletableFuture<Verdict>> check) {
        long startMs = clock.monotonicMs();
        if (hasFailedTooOften(name, from)) {
            return announce(TOO_MANY_FAILURES, startMs, 0);
        }
        return check.get().thenCompose(verdict -> {
            long waitMs;
            synchronized (failures) {
                waitMs = failures.waitMs(from, name, clock.monotonicMs());
                if (waitMs <= MAX_WAIT_MS && verdict instanceof Verdict.Refused) {
                    failures.add(from, name, clock.monotonicMs());
                }
            }
            return waitMs > MAX_WAIT_MS ? announce(TOO_MANY_FAILURES, startMs, 0) : announce(verdict, startMs, waitMs);
        });
    }

    <T> CompletableFuture<T> offLoop(Supplier<CompletableFuture<T>> work, T whenOverloaded) {
        if (!room.tryAcquire()) {
            return completedFuture(whenOverloaded);
        }
        return completedFuture(work)
                .thenComposeAsync(
                        waited -> {
                            room.release();
                            return waited.get();
                        },
                        threads);
    }

    Logins logins() {
        return logins.get();
    }

    /** It looks at every user after a change, so it is not for an event loop. */
    Decoys decoysFor(Logins current) {
        Decoys known = decoys;
        if (!known.areFor(current)) {
            known = new Decoys(current);
            decoys = known;
        }
        return known;
    }

    private boolean hasFailedTooOften(String name, InetAddress from) {
        synchronized (failures) {
            return failures.waitMs(from, name, clock.monotonicMs()) > MAX_WAIT_MS;
        }
    }

    private Verdict checkInTurn(String name, String password, InetAddress from) {
        if (hasFailedTooOften(name, from)) {
            return TOO_MANY_FAILURES;
        }
        Verdict known = recognize(name, password);
        return known != null ? known : hashAndCompare(name, password);
    }

    /** Null unless this password has been right before, and still is. */
    private @Nullable Verdict recognize(String name, String password) {
        User user = logins.get().user(name);
        Secret known = user == null ? null : recognized.get(user.id());
        return user != null && known != null && known.equals(mark(user, password))
                ? new Verdict.Accepted(Identity.of(user))
                : null;
    }

    private Verdict hashAndCompare(String name, String password) {
        Logins current = logins.get();
        User user = current.user(name);
        Credential decoy = decoysFor(current).forPassword(name);
        if (!(user == null ? decoy : user.latest()).matches(password) || user == null) {
            return Verdict.WRONG_PASSWORD;
        }
        if (recognized.size() > Logins.MAX_USERS) {
            recognized.clear();
        }
        recognized.put(user.id(), mark(user, password));
        return new Verdict.Accepted(Identity.of(user));
    }

    private Secret mark(User user, String password) {
        return new Secret(KeyedHash.of(recognitionKey, user.latest().storedKey().bytes(), password.getBytes(UTF_8)));
    }

    private CompletableFuture<Verdict> announce(Verdict verdict, long startMs, long waitMs) {
        boolean success = verdict instanceof Verdict.Accepted;
        (success ? accepted : verdict instanceof Verdict.Refused ? refused : busy).increment();
        long delayMs = success ? waitMs : Math.max(waitMs, startMs + FAILURE_DELAY_MS - clock.monotonicMs());
        if (delayMs <= 0) {
            return completedFuture(verdict);
        }
        var later = new CompletableFuture<Verdict>();
        clock.schedule(delayMs, () -> later.complete(verdict));
        return later;
    }

    @Override
    public void report(Samples samples) {
        String name = "headrace_logins_total";
        String help = "Checks of a password or token";
        samples.counter(name, help, accepted.sum(), "result", "accepted");
        samples.counter(name, help, refused.sum(), "result", "refused");
        samples.counter(name, help, busy.sum(), "result", "busy");
    }
}
