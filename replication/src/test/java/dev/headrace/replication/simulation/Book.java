package dev.headrace.replication.simulation;

import dev.headrace.protocol.records.Marker;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.Placement;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** What the history of a partition of accounts means: whose each record is, and which marker has ended it. */
final class Book {
    /** An account's balance, as a transfer has written it. Each is a batch of its own, and no two are equal. */
    record Entry(Transfer transfer, long producerId, short epoch, String key, int balance) {
        String value() {
            return balance + " by " + transfer.id;
        }

        static int balanceIn(String value) {
            return Integer.parseInt(value.substring(0, value.indexOf(' ')));
        }
    }

    enum Fate {
        OPEN,
        COMMITTED,
        ABORTED
    }

    /** An entry in the history. */
    static final class Line {
        final long offset;
        final Entry entry;
        Fate fate = Fate.OPEN;

        Line(long offset, Entry entry) {
            this.offset = offset;
            this.entry = entry;
        }

        @Override
        public String toString() {
            return entry.key() + " at offset " + offset + ", of " + entry.transfer();
        }
    }

    final Ledger ledger;

    private final Bank bank;
    private final IdentityHashMap<Sent, Entry> entries = new IdentityHashMap<>();
    private final IdentityHashMap<Sent, Marker> markers = new IdentityHashMap<>();
    private final Set<Entry> stored = new HashSet<>();
    private final List<Line> lines = new ArrayList<>();
    private final List<Line> open = new ArrayList<>();

    Book(Bank bank, Ledger ledger) {
        this.bank = bank;
        this.ledger = ledger;
        ledger.onCommitted(this::see);
    }

    void appended(PartitionLeader leader, Entry entry, MemoryRecords batch, Placement placement) {
        Sent sent = Sent.of(batch);
        entries.put(sent, entry);
        ledger.appended(leader, sent, placement);
    }

    void appended(PartitionLeader leader, Marker marker, Placement placement) {
        ByteBuf batch = marker.toBatch(0);
        Sent sent = Sent.of(MemoryRecords.readableRecords(batch.nioBuffer()));
        batch.release();
        markers.put(sent, marker);
        ledger.appended(leader, sent, placement);
    }

    private void see(Ledger.Stored batch) {
        Entry entry = entries.get(batch.sent());
        if (entry != null) {
            var line = new Line(batch.baseOffset(), entry);
            lines.add(line);
            open.add(line);
            if (!stored.add(entry)) {
                bank.fail("%s: %s, is stored twice", ledger, line);
            }
            return;
        }
        Marker marker = markers.get(batch.sent());
        for (Line line : open) {
            if (line.entry.producerId() == marker.producerId()) {
                line.fate = marker.commit() ? Fate.COMMITTED : Fate.ABORTED;
                line.entry.transfer().witness(marker.commit(), "the marker at " + batch.baseOffset() + " of " + ledger);
            }
        }
        open.removeIf(line -> line.fate != Fate.OPEN);
    }

    /** For a producer that has been given a new epoch, which it is only when its transactions have ended. */
    void checkNoneOpenBefore(long producerId, short epoch) {
        for (Line line : open) {
            if (line.entry.producerId() == producerId && line.entry.epoch() < epoch) {
                bank.fail("%s: %s, hangs: its coordinator has gone on to epoch %d", ledger, line, epoch);
            }
        }
    }

    /** In the order of their offsets. */
    List<Line> lines() {
        return lines;
    }

    /** Null if every transaction has ended. */
    Line firstOpen() {
        return open.isEmpty() ? null : open.get(0);
    }
}
