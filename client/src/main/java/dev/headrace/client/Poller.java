package dev.headrace.client;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a poll does besides reading: it carries out orders, notices losses, follows the rule and tells the listener. It
 * belongs to the application's thread. Each step changes the state before it calls the listener, so after an exception
 * the next poll goes on from there.
 */
final class Poller<K, V> {
    private static final Logger LOG = LoggerFactory.getLogger(Poller.class);
    /** The longest that news, or a wake-up, waits for a fetch. */
    private static final long SLICE_MS = 100;

    private final Session session;
    private final Claims claims;
    private final Reader<K, V> reader;
    private final Errands errands;
    private final Clock clock;
    private final Application application;
    private long seenSnapshot = -1;
    private long seenClaims = -1;
    private @Nullable GroupView toldView;
    private @Nullable GroupView ruledView;
    private boolean suspended;

    /** What the application has given the member to call and to watch. */
    record Application(ClaimListener listener, @Nullable ClaimRule rule, AtomicBoolean wakeup) {}

    Poller(Session session, Claims claims, Reader<K, V> reader, Errands errands, Clock clock, Application application) {
        this.session = session;
        this.claims = claims;
        this.reader = reader;
        this.errands = errands;
        this.clock = clock;
        this.application = application;
    }

    ConsumerRecords<K, V> poll(long timeoutMs) {
        long startMs = clock.nowMs();
        while (true) {
            session.applicationIsAlive(clock.nowMs());
            if (application.wakeup().getAndSet(false)) {
                throw new WakeupException();
            }
            Snapshot snapshot = catchUp();
            session.throwIfRefused();
            boolean busy = snapshot.hasLease(clock.nowMs()) && errands.areDue();
            if (busy) {
                errands.runRound(snapshot.partitions());
            }
            announce();
            long leftMs = Math.max(0, timeoutMs - (clock.nowMs() - startMs));
            ConsumerRecords<K, V> records = reader.read(snapshot, busy ? 0 : Math.min(leftMs, SLICE_MS));
            if (!records.isEmpty() || leftMs == 0) {
                session.applicationIsAlive(clock.nowMs());
                return records;
            }
        }
    }

    private Snapshot catchUp() {
        announce();
        Snapshot snapshot = session.snapshot();
        if (!suspended && !snapshot.hasLease(clock.nowMs())) {
            suspended = true;
            application.listener().onSuspended();
        }
        if (snapshot.revision() != seenSnapshot) {
            // Taken before the snapshot, so that no claim that a listener makes is judged by older news.
            List<Holding> holdings = claims.all();
            snapshot = session.snapshot();
            for (Coordinator.Order order : snapshot.orders()) {
                carryOut(order, snapshot);
            }
            dropEnded(holdings, snapshot);
            if (snapshot.session() != Snapshot.NO_SESSION) {
                follow(snapshot.partitions().view());
            }
            errands.lookAgain();
            seenSnapshot = snapshot.revision();
        }
        if (suspended && snapshot.hasLease(clock.nowMs())) {
            suspended = false;
            application.listener().onResumed();
        }
        return snapshot;
    }

    private void carryOut(Coordinator.Order order, Snapshot snapshot) {
        if (order instanceof Coordinator.Pause pause) {
            reader.pause(pause.topics(), snapshot.session());
        } else if (order instanceof Coordinator.Seek seek) {
            Holding old = claims.get(seek.claim().partition());
            if (old != null
                    && old.session == snapshot.session()
                    && old.claim.token() < seek.claim().token()) {
                LOG.info(
                        "An operator has moved {} to offset {}",
                        old.partition(),
                        seek.claim().startOffset());
                Holding moved = claims.hold(seek.claim(), old.session);
                moved.pausedByApplication = old.pausedByApplication;
                moved.firstToken = old.firstToken;
                moved.announced = old.announced;
                if (moved.announced) {
                    application.listener().onMoved(moved.claim);
                }
            }
        } else if (order instanceof Coordinator.Release release) {
            Holding holding = claims.get(release.partition());
            // The order is also for the tokens that seeks have made of its own, but not for a claim made after it.
            if (holding != null && holding.session == snapshot.session() && holding.firstToken <= release.token()) {
                giveUp(holding);
            }
        }
        session.carriedOut(order);
    }

    private void dropEnded(List<Holding> holdings, Snapshot snapshot) {
        for (Holding holding : holdings) {
            if (snapshot.hasEnded(holding) && claims.drop(holding) && holding.announced) {
                LOG.warn("The claim on {} with token {} is lost", holding.partition(), holding.claim.token());
                application.listener().onLost(holding.claim);
            }
        }
    }

    private void follow(GroupView view) {
        if (!view.equals(toldView)) {
            toldView = view;
            application.listener().onChange(view);
        }
        ClaimRule rule = application.rule();
        if (rule != null && !view.equals(ruledView)) {
            errands.choose(rule.choose(view));
            for (Holding holding : claims.all()) {
                if (!errands.isChosen(holding.partition())) {
                    giveUp(holding);
                }
            }
            ruledView = view;
        }
    }

    /** The claim becomes a stray, which the errands release. */
    private void giveUp(Holding holding) {
        try {
            application.listener().onReleasing(holding.claim);
        } finally {
            claims.drop(holding);
        }
    }

    /** Tells of new claims, also of those that the listener makes meanwhile. */
    private void announce() {
        while (seenClaims != claims.revision()) {
            long revision = claims.revision();
            errands.lookAgain();
            for (Holding holding : claims.all()) {
                if (!holding.announced && holding.equals(claims.get(holding.partition()))) {
                    holding.announced = true;
                    claims.changed();
                    application.listener().onClaimed(holding.claim);
                }
            }
            seenClaims = revision;
        }
    }
}
