package dev.headrace.systemtests.load;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * Records of one partition that were acknowledged without an offset, as a very late retry is. Each is given exactly one,
 * so that a second copy, or none, is caught like that of any other record.
 */
final class Unplaced {
    private static final long NO_OFFSET = -1;

    private final Set<Entry> entries = new HashSet<>();

    void add(Entry entry) {
        entries.add(at(NO_OFFSET, entry));
    }

    int size() {
        return entries.size();
    }

    List<Entry> takeFoundIn(Collection<Entry> seen) {
        List<Entry> found = new ArrayList<>();
        for (Entry entry : seen) {
            if (entries.remove(at(NO_OFFSET, entry))) {
                found.add(entry);
            }
        }
        return found;
    }

    /**
     * For what compaction removed unseen: each takes the first free offset after its writer's earlier records. Those
     * whose writer's later records leave the least room choose first.
     */
    List<Entry> takeIntoGapsOf(List<Entry> placed) {
        Set<Long> taken = new HashSet<>();
        placed.forEach(entry -> taken.add(entry.offset()));
        List<Entry> filled = new ArrayList<>();
        Comparator<Entry> byRoom = Comparator.comparingLong(
                entry -> offsetsOf(placed, entry, 1).min().orElse(Long.MAX_VALUE));
        for (Entry entry :
                entries.stream().sorted(byRoom.thenComparingInt(Entry::number)).toList()) {
            long offset = offsetsOf(placed, entry, -1).max().orElse(NO_OFFSET) + 1;
            while (!taken.add(offset)) {
                offset++;
            }
            filled.add(at(offset, entry));
        }
        entries.clear();
        return filled;
    }

    /** Of the same writer's earlier (-1) or later (1) records. */
    private static LongStream offsetsOf(List<Entry> placed, Entry entry, int side) {
        return placed.stream()
                .filter(other ->
                        other.writer() == entry.writer() && Integer.signum(other.number() - entry.number()) == side)
                .mapToLong(Entry::offset);
    }

    private static Entry at(long offset, Entry entry) {
        return new Entry(offset, entry.writer(), entry.number());
    }
}
