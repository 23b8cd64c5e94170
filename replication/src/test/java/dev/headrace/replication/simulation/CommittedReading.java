package dev.headrace.replication.simulation;

import dev.headrace.protocol.records.Marker;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.storage.AbortedTransaction;
import dev.headrace.storage.Log;
import dev.headrace.storage.LogSlice;
import dev.headrace.storage.ReadRange;
import dev.headrace.storage.TestLogs;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;

/**
 * One pass over a book as a {@code read_committed} consumer makes it. It must show what has committed, less what
 * compaction may remove, and nothing else.
 */
final class CommittedReading {
    private interface Source {
        LogSlice read(ReadRange range) throws IOException;
    }

    private final World world;
    private final Bank bank;
    private final Book book;
    private final Machine machine;
    private final Map<Long, Sent.Pair> shown = new TreeMap<>();
    private final Set<Long> skipped = new HashSet<>();

    private CommittedReading(World world, Bank bank, Book book, Machine machine) {
        this.world = world;
        this.bank = bank;
        this.book = book;
        this.machine = machine;
    }

    /** Reads what this node has, as the leader or as a follower, from the start or from any offset. */
    static void consume(World world, Bank bank, Book book, Run run) {
        PartitionLeader leader = run.leader(book.ledger.id);
        if (leader != null) {
            book.ledger.observe(run.node, leader);
        }
        ReadableReplica replica = run.readable(book.ledger.id);
        if (replica == null || run.machine.log(book.ledger.id).damage() != null) {
            return;
        }
        long stable = replica.lastStableOffset();
        world.reachIf(stable < replica.highWatermark(), Moment.READER_HELD_BACK);
        long from = Math.max(replica.startOffset(), world.chance(0.3) ? 0 : stable - world.spread(1, 30));
        new CommittedReading(world, bank, book, run.machine).read(from, stable, range -> {
            LogSlice recent = run.machine.hasFlippedBit() ? null : replica.readRecent(range);
            return recent != null ? recent : replica.read(range);
        });
    }

    /** Reads all of a replica that has converged, and returns the last balance of each account. */
    static Map<String, Integer> scrub(World world, Bank bank, Book book, Machine machine) {
        Log log = machine.log(book.ledger.id);
        long stable = log.transactions().stableOffset(log.endOffset());
        if (stable != log.endOffset()) {
            bank.fail("%s: the last stable offset is stuck at %d on node %d", book.ledger, stable, machine.node);
        }
        var reading = new CommittedReading(world, bank, book, machine);
        reading.read(0, stable, log::read);
        Map<String, Integer> balances = new HashMap<>();
        reading.shown.values().forEach(pair -> balances.put(pair.key(), Book.Entry.balanceIn(pair.value())));
        return balances;
    }

    private void read(long fromOffset, long stableOffset, Source source) {
        int maxBytes = world.spread(100, 20_000);
        for (long offset = fromOffset; offset < stableOffset; ) {
            try (LogSlice slice = source.read(new ReadRange(offset, stableOffset, maxBytes, true).withAborted())) {
                if (slice.endOffset() <= offset) {
                    fail("gets no further than " + offset + " of " + stableOffset);
                    return;
                }
                filter(slice);
                offset = slice.endOffset();
            } catch (IOException e) {
                if (!machine.hasFlippedBit() && !machine.disk.isDown()) {
                    fail("cannot read a log that no fault has damaged: " + e);
                }
                return;
            }
        }
        judge(fromOffset, stableOffset);
    }

    /** As Kafka's clients do: a producer's batches are dropped from a listed first offset up to its abort marker. */
    private void filter(LogSlice slice) throws IOException {
        var listed = new PriorityQueue<AbortedTransaction>(Comparator.comparingLong(AbortedTransaction::firstOffset));
        listed.addAll(slice.aborted());
        Set<Long> aborting = new HashSet<>();
        for (RecordBatch batch : TestLogs.copy(slice).batches()) {
            while (!listed.isEmpty() && listed.element().firstOffset() <= batch.lastOffset()) {
                aborting.add(listed.remove().producerId());
            }
            for (Record record : batch) {
                if (batch.isControlBatch()) {
                    if (!Marker.read(batch).commit()) {
                        aborting.remove(batch.producerId());
                    }
                } else if (aborting.contains(batch.producerId())) {
                    skipped.add(record.offset());
                } else {
                    shown.put(record.offset(), Sent.Pair.of(record));
                }
            }
        }
    }

    private void judge(long fromOffset, long stableOffset) {
        if (stableOffset > book.ledger.records().size()) {
            fail("may read up to " + stableOffset + ", which is not acknowledged");
        }
        Set<String> replaced = new HashSet<>();
        for (int i = book.lines().size() - 1; i >= 0; i--) {
            Book.Line line = book.lines().get(i);
            boolean mayBeGone = line.fate == Book.Fate.COMMITTED && !replaced.add(line.entry.key());
            if (line.offset >= fromOffset && line.offset < stableOffset) {
                judge(line, mayBeGone && book.ledger.kind.compacts());
            }
        }
    }

    private void judge(Book.Line line, boolean mayBeGone) {
        Sent.Pair found = shown.get(line.offset);
        boolean isSkipped = skipped.contains(line.offset);
        if (line.fate == Book.Fate.OPEN) {
            fail("may read past the undecided " + line);
        } else if (line.fate == Book.Fate.ABORTED) {
            world.reach(isSkipped ? Moment.ABORTED_RECORD_SKIPPED : Moment.ABORTED_RECORD_SEEN_REMOVED);
            if (found != null) {
                fail("is shown the aborted " + line);
            }
        } else if (found == null ? isSkipped || !mayBeGone : !found.value().equals(line.entry.value())) {
            fail("misses the committed " + line);
        }
    }

    private void fail(String what) {
        bank.fail("%s: a reader on node %d %s", book.ledger, machine.node, what);
    }
}
