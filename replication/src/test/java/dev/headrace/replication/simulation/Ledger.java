package dev.headrace.replication.simulation;

import dev.headrace.cluster.PartitionState;
import dev.headrace.protocol.PartitionId;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.Placement;
import dev.headrace.storage.EpochHistory.EpochStart;
import dev.headrace.storage.Log;
import dev.headrace.storage.ProducerHistory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The one true history of a partition: what any leader's high watermark has passed. It is built from the appends that
 * the producers made, so it depends on no disk. Everything that a leader or a client sees is held against it.
 */
final class Ledger {
    /** A batch at the place that the leader of an epoch gave it. */
    record Stored(Sent sent, int epoch, long baseOffset) {
        long endOffset() {
            return baseOffset + sent.records().size();
        }

        boolean isIn(Log log) {
            int epochThere = -1;
            for (EpochStart start : log.histories().epochs().starts()) {
                epochThere = start.startOffset() <= baseOffset ? start.epoch() : epochThere;
            }
            return epochThere == epoch && log.endOffset() >= endOffset();
        }
    }

    /** A batch, and the epoch whose high watermark first passed it. */
    record Committed(Stored stored, int inEpoch) {}

    private record Place(int epoch, long offset) {}

    final PartitionId id;
    final TopicKind kind;
    final Copies copies;

    private final World world;
    private final Map<Place, Stored> appended = new HashMap<>();
    private final List<Committed> batches = new ArrayList<>();
    private final List<Sent.Pair> records = new ArrayList<>();
    private final Map<Long, Integer> nextSequences = new HashMap<>();
    private final Map<Integer, PartitionLeader> leaders = new HashMap<>();
    private final Map<Integer, Long> highWatermarks = new HashMap<>();
    private final Map<Integer, Long> deletedBelowByEpoch = new HashMap<>();
    private Consumer<Stored> onCommitted = stored -> {};
    private long deletionAskedBelow;
    private int lossEpoch = -1;

    Ledger(World world, PartitionId id, TopicKind kind, Copies copies) {
        this.world = world;
        this.id = id;
        this.kind = kind;
        this.copies = copies;
    }

    /** The listener is told of each batch that enters the history, in order. */
    void onCommitted(Consumer<Stored> listener) {
        onCommitted = listener;
    }

    /** By offset. */
    List<Sent.Pair> records() {
        return records;
    }

    /** The latest epoch that began without records whose every copy was destroyed, or -1. */
    int lossEpoch() {
        return lossEpoch;
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency for one method.
    void fail(String format, Object... arguments) {
        world.fail("%s: %s", this, format.formatted(arguments));
    }

    void appended(PartitionLeader leader, Sent sent, Placement placement) {
        var stored = new Stored(sent, leader.epoch(), placement.baseOffset());
        if (appended.put(new Place(leader.epoch(), placement.baseOffset()), stored) != null) {
            fail("offset %d was given out twice in epoch %d", placement.baseOffset(), leader.epoch());
        }
    }

    /** Called after whatever may have moved the leader's high watermark. */
    void observe(int node, PartitionLeader leader) {
        int epoch = leader.epoch();
        PartitionLeader known = leaders.putIfAbsent(epoch, leader);
        if (known == null) {
            checkNewLeader(node, leader);
        } else if (!known.equals(leader)) {
            fail("node %d resumes leader epoch %d", node, epoch);
        }
        long highWatermark = leader.highWatermark();
        long before = highWatermarks.getOrDefault(epoch, -1L);
        if (highWatermark == before || epoch < lossEpoch) {
            return;
        }
        highWatermarks.put(epoch, highWatermark);
        world.note("%s: node %d in epoch %d has the high watermark %d", this, node, epoch, highWatermark);
        if (highWatermark < before) {
            fail("the high watermark of epoch %d went back from %d to %d", epoch, before, highWatermark);
        }
        commitUpTo(highWatermark, leader);
        if (leader.knowsEnd() && highWatermark < endBefore(epoch)) {
            fail("the end offset went back from %d to %d in epoch %d", endBefore(epoch), highWatermark, epoch);
        }
    }

    private long endBefore(int epoch) {
        for (int i = batches.size() - 1; i >= 0; i--) {
            if (batches.get(i).inEpoch() < epoch) {
                return batches.get(i).stored().endOffset();
            }
        }
        return 0;
    }

    private void checkNewLeader(int node, PartitionLeader leader) {
        Log log = copies.log(node);
        for (int i = 0; i < batches.size() && leader.epoch() >= lossEpoch; i++) {
            Committed batch = batches.get(i);
            if (batch.inEpoch() < leader.epoch() && !copies.isIn(batch.stored(), log)) {
                lose(i, node, leader.epoch());
            }
        }
        checkStart(leader.epoch(), leader.startOffset());
        if (leader.epoch() >= lossEpoch && endBefore(leader.epoch()) == records.size()) {
            nextSequences
                    .entrySet()
                    .removeIf(next -> hasForgotten(log, leader.epoch(), next.getKey(), next.getValue()));
        }
    }

    /** Records that have expired are missed by nobody, but what they told of their producer can still be lost. */
    private boolean hasForgotten(Log log, int epoch, long producerId, int nextSequence) {
        ProducerHistory history = log.histories().producer(producerId);
        if (producerId < 0 || (history != null && history.last().lastSequence() + 1 >= nextSequence)) {
            return false;
        }
        if (!copies.mayHaveForgottenProducers(epoch)) {
            fail("epoch %d has forgotten that producer %d reached sequence %d", epoch, producerId, nextSequence);
        }
        lossEpoch = epoch;
        return true;
    }

    private void lose(int index, int node, int epoch) {
        Stored first = batches.get(index).stored();
        String objection = copies.objectionToLosing(first, epoch);
        if (objection != null) {
            fail("node %d leads epoch %d without the acknowledged %s, although %s", node, epoch, first, objection);
        }
        world.note("%s: every copy from offset %d on is gone", this, first.baseOffset());
        world.reach(Moment.EVERY_COPY_LOST);
        lossEpoch = epoch;
        batches.subList(index, batches.size()).clear();
        records.subList((int) first.baseOffset(), records.size()).clear();
        deletedBelowByEpoch.clear();
        nextSequences.clear();
        batches.forEach(batch -> noteSequence(batch.stored().sent()));
    }

    private void commitUpTo(long highWatermark, PartitionLeader leader) {
        if (!batches.isEmpty() && highWatermark > records.size()) {
            Stored last = batches.get(batches.size() - 1).stored();
            if (leader.epochAt(last.baseOffset()) != last.epoch() && !copies.beganAfter(last, leader)) {
                fail("epoch %d acknowledges on top of another batch than %s", leader.epoch(), last);
            }
        }
        int known = records.size();
        while (records.size() < highWatermark) {
            Stored stored = appended.get(new Place(leader.epochAt(records.size()), records.size()));
            if (stored == null) {
                fail("epoch %d acknowledges offset %d, which nobody wrote", leader.epoch(), records.size());
                return;
            }
            Sent sent = stored.sent();
            int expected = nextSequences.getOrDefault(sent.producerId(), 0);
            boolean mayStartAnywhere = lossEpoch >= 0 && expected == 0;
            if (sent.producerId() >= 0 && sent.sequence() != expected && !mayStartAnywhere) {
                fail("%s is stored twice or out of order: sequence %d was next", stored, expected);
            }
            noteSequence(sent);
            batches.add(new Committed(stored, leader.epoch()));
            records.addAll(sent.records());
            onCommitted.accept(stored);
        }
        if (records.size() > known) {
            copies.checkAcknowledged(this, batches.get(batches.size() - 1).stored());
            checkCandidates();
        }
    }

    private void noteSequence(Sent sent) {
        nextSequences.put(sent.producerId(), sent.sequence() + sent.records().size());
    }

    /** Called whenever the committed metadata or the history has changed. */
    void checkCandidates() {
        if (!batches.isEmpty()) {
            copies.checkCandidates(this, batches.get(batches.size() - 1).stored());
        }
    }

    void checkAcknowledged(Sent sent, Placement placement, int epoch) {
        long base = placement.baseOffset();
        boolean there = placement.endOffset() <= records.size()
                && (placement.isExact()
                        ? records.subList((int) base, (int) placement.endOffset())
                                .equals(sent.records())
                        : batches.stream()
                                .map(Committed::stored)
                                .anyMatch(stored ->
                                        stored.sent().equals(sent) && stored.endOffset() <= placement.endOffset()));
        if (!there && epoch >= lossEpoch) {
            fail("epoch %d acknowledged %s at offset %d, where the history lacks it", epoch, sent, base);
        }
    }

    /** A deletion goes with the only copies that had it. */
    void acceptLoss(List<Integer> remaining) {
        copies.acceptLoss(remaining);
        deletedBelowByEpoch.clear();
    }

    void deletionAsked(long offset) {
        deletionAskedBelow = Math.max(deletionAskedBelow, offset);
    }

    void deleted(int epoch, long offset) {
        if (epoch >= lossEpoch) {
            deletedBelowByEpoch.merge(epoch, offset, Math::max);
        }
    }

    void checkStart(int epoch, long startOffset) {
        deletedBelowByEpoch.forEach((deletedIn, offset) -> {
            if (deletedIn <= epoch && startOffset < offset) {
                fail("records deleted below %d are back: epoch %d starts at %d", offset, epoch, startOffset);
            }
        });
        if (!kind.expires() && startOffset > deletionAskedBelow) {
            fail("epoch %d starts at %d, though nobody deleted that far", epoch, startOffset);
        }
    }

    PartitionState state() {
        return copies.state();
    }

    @Override
    public String toString() {
        return kind.name() + " " + id;
    }
}
