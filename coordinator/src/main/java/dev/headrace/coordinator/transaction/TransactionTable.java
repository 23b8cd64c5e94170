package dev.headrace.coordinator.transaction;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.cluster.settings.TransactionSettings;
import dev.headrace.coordinator.markers.Courier;
import dev.headrace.coordinator.markers.MarkerPost;
import dev.headrace.coordinator.runtime.Alarm;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.coordinator.runtime.Reply;
import dev.headrace.coordinator.runtime.StateMachine;
import dev.headrace.coordinator.transaction.Rule.Answer;
import dev.headrace.coordinator.transaction.TransactionRecord.Confirmation;
import dev.headrace.coordinator.transaction.TransactionRecord.State;
import dev.headrace.coordinator.transaction.WaitingRoom.Visitor;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.protocol.records.Marker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The transactional ids of one partition of the state topic. The coordinator's thread owns it. */
final class TransactionTable implements StateMachine<TransactionRecord> {
    /** A new coordinator gives an open transaction at least this long, since its producer has to find it first. */
    static final long GRACE_MS = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(TransactionTable.class);

    /** What all the tables of a node share. */
    record Node(
            Supplier<ClusterImage> images,
            Supplier<CompletableFuture<Long>> producerIds,
            MarkerPost post,
            TransactionCounts counts) {}

    private final Effects<TransactionRecord> effects;
    private final Node node;
    private final int coordinatorEpoch;
    private final Ledger ledger = new Ledger();
    private final Map<String, Alarm> deadlines = new HashMap<>();
    private final Connections connections = new Connections();
    private final WaitingRoom waiting;
    private final IdExpiry expiry;
    private final Courier courier;
    private boolean warnedOfLimit;

    TransactionTable(Effects<TransactionRecord> effects, Node node, int partition, int coordinatorEpoch) {
        this.effects = effects;
        this.node = node;
        this.coordinatorEpoch = coordinatorEpoch;
        this.waiting = new WaitingRoom(effects);
        this.expiry = new IdExpiry(effects, ledger, () -> settings().get(TransactionSettings.ID_EXPIRATION_MS));
        this.courier = new Courier(partition, effects, node.post(), node.images());
    }

    @Override
    public void apply(TransactionRecord record) {
        if (record instanceof State state) {
            ledger.set(state.transactionalId(), state.value());
        }
    }

    @Override
    public void start() {
        ledger.unfinished().forEach((id, transaction) -> {
            if (transaction.phase() == Phase.OPEN) {
                long leftMs = transaction.startedAtMs() + transaction.timeoutMs() - effects.wallClockMs();
                abortIn(id, Math.min(Math.max(leftMs, GRACE_MS), transaction.timeoutMs()));
            } else {
                sendMarkers(id, transaction);
            }
        });
        expiry.reckon();
    }

    void settingsChanged() {
        expiry.reckon();
    }

    Ledger ledger() {
        return ledger;
    }

    void serve(String transactionalId, Rule rule, Reply<Answer> reply) {
        attend(new Visitor(transactionalId, rule, reply, effects.monotonicMs()), null);
    }

    private void attend(Visitor visitor, @Nullable Producer fresh) {
        String id = visitor.transactionalId();
        Transaction current = ledger.get(id);
        Rule.Step step = visitor.rule().decide(current, fresh, effects.wallClockMs());
        boolean isNew = current == null && fresh != null;
        if ((isNew && !hasRoomFor(id)) || !hasMemoryFor(visitor, isNew, step)) {
            visitor.reply().send(Answer.refusal(Errors.POLICY_VIOLATION));
        } else if (step instanceof Rule.Finish finish) {
            if (finish.next() != null && mayBeLate(id, visitor.rule())) {
                visitor.reply().send(Answer.refusal(Errors.CONCURRENT_TRANSACTIONS));
                return;
            }
            store(id, finish.next());
            if (visitor.rule() instanceof Addition addition
                    && addition.connectionId() != null
                    && !finish.answer().open().isEmpty()) {
                connections.heardFrom(id, addition.connectionId());
            }
            // A deposed coordinator would verify a transaction that has ended, or deny one that has committed.
            effects.confirmEpoch(new Confirmation());
            visitor.reply().send(finish.answer());
        } else if (step instanceof Rule.AwaitCompletion await) {
            store(id, await.next());
            waiting.hold(visitor);
        } else {
            awaitProducerId(visitor);
        }
    }

    private boolean mayBeLate(String id, Rule rule) {
        return rule instanceof Ending ending && !ending.bumps() && !connections.heardFrom(id, ending.connectionId());
    }

    private void awaitProducerId(Visitor visitor) {
        var unused = node.producerIds()
                .get()
                .whenComplete((producerId, failure) -> effects.post(() -> {
                    if (failure == null) {
                        attend(visitor, Producer.fresh(producerId));
                    } else {
                        LOG.debug("No producer id could be reserved", failure);
                        visitor.reply().send(Answer.refusal(Errors.COORDINATOR_LOAD_IN_PROGRESS));
                    }
                }));
    }

    /** Ending a transaction is never refused, since that is what frees its memory. */
    private boolean hasMemoryFor(Visitor visitor, boolean isNew, Rule.Step step) {
        try {
            if (isNew) {
                effects.footprint().checkRoomForNewcomer();
            } else if (visitor.rule() instanceof Addition
                    && step instanceof Rule.Finish finish
                    && finish.next() != null) {
                effects.footprint().checkRoomFor(List.of(new State(visitor.transactionalId(), finish.next())));
            }
            return true;
        } catch (Refusal logged) {
            return false;
        }
    }

    private boolean hasRoomFor(String id) {
        int maxIds = settings().get(TransactionSettings.MAX_IDS_PER_PARTITION);
        boolean room = ledger.units() + Ledger.unitsOf(id) <= maxIds;
        if (!room && !warnedOfLimit) {
            // The reply has no place for a message.
            LOG.warn(
                    "Refused the new transactional id {}, because its coordinator has reached {} ({}). Reuse ids, raise"
                            + " that setting, or lower {}",
                    Text.quote(id),
                    TransactionSettings.MAX_IDS_PER_PARTITION,
                    maxIds,
                    TransactionSettings.ID_EXPIRATION_MS);
        }
        warnedOfLimit = !room;
        return room;
    }

    /** Writes the state, and starts whatever a change of phase calls for. */
    private void store(String id, @Nullable Transaction next) {
        if (next == null) {
            return;
        }
        Transaction before = ledger.get(id);
        Phase from = before == null ? Phase.EMPTY : before.phase();
        effects.write(new State(id, next));
        if (next.phase() == Phase.OPEN) {
            if (from != Phase.OPEN) {
                abortIn(id, next.timeoutMs());
            }
            return;
        }
        if (from == Phase.OPEN) {
            Objects.requireNonNull(deadlines.remove(id)).cancel();
            connections.transactionEnded(id);
            effects.onceAcknowledged(
                    (next.phase().commits() ? node.counts().committed : node.counts().aborted)::increment);
        }
        if (!next.phase().isCompleting()) {
            expiry.watch();
        } else if (from == Phase.OPEN) {
            effects.onceAcknowledged(() -> sendMarkers(id, next));
        }
    }

    private void abortIn(String id, long delayMs) {
        Alarm deadline = effects.alarm(() -> {
            Transaction open = Objects.requireNonNull(ledger.get(id));
            LOG.info(
                    "Aborting the transaction of {}, which has outlasted its transaction.timeout.ms ({})",
                    Text.quote(id),
                    open.timeoutMs());
            store(id, open.fenced(true, effects.wallClockMs()));
            effects.onceAcknowledged(node.counts().timedOut::increment);
        });
        deadlines.put(id, deadline);
        deadline.ringIn(delayMs);
    }

    private void sendMarkers(String id, Transaction decided) {
        Transaction.Seal seal = Objects.requireNonNull(decided.seal());
        var marker = new Marker(
                seal.producer().id(),
                seal.producer().epoch(),
                decided.phase().commits(),
                coordinatorEpoch,
                seal.bumped());
        courier.deliver(marker, decided.partitions(), () -> complete(id));
    }

    private void complete(String id) {
        // Posted before the write, they run before its flush, and what they write shares its sync.
        waiting.release(id).forEach(visitor -> effects.post(() -> attend(visitor, null)));
        store(id, Objects.requireNonNull(ledger.get(id)).completed(effects.wallClockMs()));
    }

    private Settings settings() {
        return node.images().get().settings();
    }
}
