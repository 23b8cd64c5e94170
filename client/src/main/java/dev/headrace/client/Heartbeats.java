package dev.headrace.client;

import java.util.List;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the member registered and its lease renewed, one call at a time. It belongs to the application's thread during
 * {@link #join}, and to the heartbeat thread afterwards.
 */
final class Heartbeats {
    private static final Logger LOG = LoggerFactory.getLogger(Heartbeats.class);
    private static final int USUAL_SESSION_TIMEOUT_MS = 10_000;
    private static final long AFTER_REFUSAL_MS = 1_000;
    private static final long WHILE_HUNG_MS = 100;
    /** Gathers the changes of a busy group. */
    private static final long AFTER_NEWS_MS = 10;

    private final Coordinator coordinator;
    private final Session session;
    private final Clock clock;
    private final Settings settings;
    private JoinOptions options;
    private Coordinator.@Nullable Registration registration;
    private Partitions partitions = Partitions.NONE;
    private @Nullable UnansweredException lastFailure;
    private int failures;
    private boolean hung;

    Heartbeats(Coordinator coordinator, Session session, Clock clock, Settings settings, JoinOptions options) {
        this.coordinator = coordinator;
        this.session = session;
        this.clock = clock;
        this.settings = settings;
        this.options = options;
    }

    /** Returns once there is a session. A slot that is taken is waited for, since its holder may have crashed. */
    void join() {
        long startMs = clock.nowMs();
        long slotWaitMs = 3L * settings.sessionTimeoutMs().orElse(USUAL_SESSION_TIMEOUT_MS) / 2;
        while (true) {
            session.applicationIsAlive(clock.nowMs());
            long pauseMs = step();
            long waitedMs = clock.nowMs() - startMs;
            try {
                session.throwIfRefused();
            } catch (JoinRefusedException e) {
                if (!e.code().equals("SLOT_TAKEN") || waitedMs >= Math.min(slotWaitMs, settings.callTimeoutMs())) {
                    throw e;
                }
            }
            if (session.snapshot().session() != Snapshot.NO_SESSION) {
                return;
            }
            if (waitedMs >= settings.callTimeoutMs()) {
                throw Calls.timedOut("join the group", lastFailure);
            }
            clock.sleepMs(pauseMs);
        }
    }

    /** Any thread may ask. */
    List<FlowRule> flowRules() {
        return coordinator.flowRules();
    }

    /** Runs until the thread is interrupted. */
    void run() {
        try {
            while (true) {
                clock.sleepMs(step());
            }
        } catch (InterruptException closed) {
            LOG.debug("{} has stopped its heartbeats", settings.memberId(), closed);
        }
    }

    /** Makes at most one call, and returns how many milliseconds to wait before the next. */
    long step() {
        if (applicationHangs()) {
            return WHILE_HUNG_MS;
        }
        try {
            long pauseMs = registration == null ? register() : heartbeat(registration);
            failures = 0;
            return pauseMs;
        } catch (UnansweredException e) {
            LOG.debug("{} got no answer from its coordinator", settings.memberId(), e);
            lastFailure = e;
            return Calls.backoffMs(failures++);
        } catch (ClaimedGroupException e) {
            return refused(e);
        } catch (InterruptException e) {
            throw e;
        } catch (RuntimeException e) {
            session.refused(new KafkaException("A heartbeat failed unexpectedly.", e));
            return AFTER_REFUSAL_MS;
        }
    }

    /**
     * The member of a hung application does not leave, but lets its session run out. The application may still be at
     * work on records, and has been promised its partitions until the end of the lease.
     */
    private boolean applicationHangs() {
        boolean wasHung = hung;
        hung = clock.nowMs() - session.lastPollMs() > settings.maxPollIntervalMs();
        if (hung && !wasHung) {
            LOG.warn(
                    "{} has not polled for {} ms, so its claims will lapse. Raise max.poll.interval.ms, or lower max.poll.records.",
                    settings.memberId(),
                    settings.maxPollIntervalMs());
        }
        return hung;
    }

    private long register() {
        registration = coordinator.register(
                options, Math.min(Calls.ATTEMPT_MS * (1 + failures / 2), settings.callTimeoutMs()));
        partitions = Partitions.NONE;
        return 0;
    }

    private long heartbeat(Coordinator.Registration registered) {
        long timeoutMs = registered.sessionTimeoutMs();
        long sentMs = clock.nowMs();
        // A wait uses up the lease. It is cut so that a silent node leaves time to ask another.
        Snapshot last = session.snapshot();
        long spareMs = last.hasLease(sentMs) ? last.leaseEndMs() - sentMs - timeoutMs / 2 : 0;
        long waitMs = Math.max(0, Math.min(spareMs, timeoutMs / 5));
        long graceMs = Math.min(Math.max(timeoutMs / 5, 1), Calls.ATTEMPT_MS) * Math.min(1 + failures / 2, 5);

        long number = session.sendingHeartbeat();
        var request = new Coordinator.Heartbeat(
                registered.session(), partitions.version(), session.acknowledgements(), waitMs);
        Coordinator.News news = coordinator.heartbeat(request, waitMs + graceMs);

        if (news.changes() != null) {
            partitions = partitions.after(news.changes(), options.topics, registered);
        }
        if (partitions.view().state() == GroupView.State.OPEN) {
            // The start has happened. Offsets sent with a later registration could take the group back to it.
            options = options.withoutStartOffsets();
        }
        // The coordinator's timeout began no earlier than the sending. A tenth is left for clocks that differ.
        long leaseEndMs = sentMs + timeoutMs - timeoutMs / 10;
        session.renewed(registered.session(), leaseEndMs, number, partitions, news.orders());

        // A coordinator with too many waiting heartbeats answers at once, with nothing.
        long unusedMs = sentMs + waitMs - clock.nowMs();
        return news.changes() != null ? AFTER_NEWS_MS : Math.max(0, Math.min(unusedMs, Math.min(timeoutMs / 20, 500)));
    }

    private long refused(ClaimedGroupException refusal) {
        if (registration == null) {
            session.refused(new JoinRefusedException(refusal.code(), String.valueOf(refusal.getMessage())));
        } else if (refusal.code().equals(Coordinator.UNKNOWN_MEMBER)) {
            LOG.warn("The session of {} has ended, and its claims with it. It registers again.", settings.memberId());
            registration = null;
            session.ended();
            return Calls.backoffMs(failures++);
        } else if (refusal.code().equals("ORDER_OVERDUE")) {
            // The next poll carries it out.
            LOG.warn("{} is not renewed until it polls: {}", settings.memberId(), refusal.getMessage());
        } else {
            session.refused(refusal);
        }
        return AFTER_REFUSAL_MS;
    }
}
