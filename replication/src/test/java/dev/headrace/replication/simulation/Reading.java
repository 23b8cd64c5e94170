package dev.headrace.replication.simulation;

import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.storage.Log;
import dev.headrace.storage.LogSlice;
import dev.headrace.storage.ReadRange;
import dev.headrace.storage.TestLogs;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.record.internal.Record;

/** One pass over a log's bytes, which must show exactly the history, less what compaction may remove. */
final class Reading {
    private interface Source {
        LogSlice read(long offset) throws IOException;
    }

    private final World world;
    private final Ledger ledger;
    private final int node;
    private final Set<String> keysWithValues = new HashSet<>();
    private long nextOffset;

    private Reading(World world, Ledger ledger, int node, long fromOffset) {
        this.world = world;
        this.ledger = ledger;
        this.node = node;
        this.nextOffset = fromOffset;
    }

    /** Reads as a consumer would, from the start or from near the end. */
    static void consume(World world, Run run, PartitionLeader leader, Ledger ledger) {
        ledger.observe(run.node, leader);
        if (leader.epoch() < ledger.lossEpoch()) {
            return;
        }
        if (!leader.knowsEnd()) {
            world.reach(Moment.END_NOT_YET_KNOWN);
        }
        long start = leader.startOffset();
        ledger.checkStart(leader.epoch(), start);
        long from = world.chance(0.3) ? start : Math.max(start, leader.highWatermark() - 8);
        int maxBytes = world.spread(200, 20_000);
        ReadableReplica replica = ReadableReplica.of(leader);
        boolean read = new Reading(world, ledger, run.node, from).readTo(leader.highWatermark(), offset -> {
            var range = new ReadRange(offset, Long.MAX_VALUE, maxBytes, true);
            // A bit rots on the disk, not in a page that was written a moment ago.
            LogSlice recent = run.machine.hasFlippedBit() ? null : replica.readRecent(range);
            return recent != null ? recent : replica.read(range);
        });
        if (!read && !run.machine.hasFlippedBit() && !run.machine.disk.isDown()) {
            ledger.fail("node %d cannot read a log that no fault has damaged", run.node);
        }
    }

    /** Reads all of a replica that has converged. Returns false if the log turned out to be damaged. */
    static boolean scrub(World world, int node, Log log, Ledger ledger) {
        long end = log.endOffset();
        return new Reading(world, ledger, node, log.startOffset())
                .readTo(end, offset -> log.read(new ReadRange(offset, end, 1 << 20, true)));
    }

    private boolean readTo(long endOffset, Source source) {
        while (nextOffset < endOffset) {
            try (LogSlice slice = source.read(nextOffset)) {
                if (slice.endOffset() <= nextOffset) {
                    ledger.fail("a read on node %d gets no further than %d of %d", node, nextOffset, endOffset);
                    return true;
                }
                for (Record record : TestLogs.copy(slice).records()) {
                    if (record.offset() >= nextOffset) {
                        skipTo(record.offset());
                        see(record);
                    }
                }
                skipTo(slice.endOffset());
            } catch (IOException e) {
                world.note("%s: node %d cannot read: %s", ledger, node, e.getMessage());
                return false;
            }
        }
        return true;
    }

    private void see(Record record) {
        var found = Sent.Pair.of(record);
        List<Sent.Pair> history = ledger.records();
        if (nextOffset >= history.size()) {
            ledger.fail("node %d shows %s at offset %d, which is not acknowledged", node, found, nextOffset);
        } else if (!found.equals(history.get((int) nextOffset))) {
            ledger.fail(
                    "offset %d is %s on node %d, and was %s", nextOffset, found, node, history.get((int) nextOffset));
        }
        if (found.value() == null) {
            keysWithValues.remove(found.key());
        } else {
            keysWithValues.add(found.key());
        }
        nextOffset++;
    }

    private void skipTo(long offset) {
        List<Sent.Pair> history = ledger.records();
        // What may be missing there depends on the transactions, and is for CommittedReading to judge.
        boolean judged = ledger.kind != TopicKind.COMPACTED_ACCOUNTS;
        for (; judged && nextOffset < Math.min(offset, history.size()); nextOffset++) {
            Sent.Pair missing = history.get((int) nextOffset);
            boolean replaced = history.subList((int) nextOffset + 1, history.size()).stream()
                    .anyMatch(later -> later.key().equals(missing.key()));
            if (!ledger.kind.compacts() || (missing.value() != null && !replaced)) {
                ledger.fail("node %d has lost %s at offset %d", node, missing, nextOffset);
            } else if (!replaced && keysWithValues.contains(missing.key())) {
                ledger.fail("the deleted key %s is back on node %d", missing.key(), node);
            } else if (!replaced) {
                world.reach(Moment.TOMBSTONE_SEEN_REMOVED);
            }
        }
        nextOffset = Math.max(nextOffset, offset);
    }
}
