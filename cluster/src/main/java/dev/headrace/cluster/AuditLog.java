package dev.headrace.cluster;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.Uuid;

/**
 * The latest administrative changes and refusals, numbered in the order of their commits. It is immutable. Changes,
 * routine changes and refusals each have limits of their own, beyond which their oldest go, so that no flood of one
 * kind pushes out another.
 */
public final class AuditLog {
    public static final int MAX_CHANGES = 10_000;
    public static final int MAX_CHANGE_BYTES = 2 << 20;

    /** For routine changes, and again for refusals. */
    public static final int MAX_LESSER = 1_000;

    public static final int MAX_LESSER_BYTES = 256 << 10;

    /** Far more commands than can commit while one is being sent again. */
    static final int COMMANDS_REMEMBERED = 4096;

    public static final AuditLog EMPTY = new AuditLog(
            new Shelf(SharedTree.empty(), 0, MAX_CHANGES, MAX_CHANGE_BYTES),
            new Shelf(SharedTree.empty(), 0, MAX_LESSER, MAX_LESSER_BYTES),
            new Shelf(SharedTree.empty(), 0, MAX_LESSER, MAX_LESSER_BYTES),
            new Commands(SharedTree.empty(), SharedTree.empty(), 0),
            0);

    /** An entry with its number. Numbers begin at 1 and only rise. */
    public record Numbered(long number, AuditEntry entry) {}

    private record Shelf(SharedTree<Long, Numbered> entries, long sizeBytes, int maxEntries, int maxBytes) {
        Shelf with(Numbered added) {
            var next = new Shelf(
                    entries.with(added.number(), added),
                    sizeBytes + added.entry().sizeBytes(),
                    maxEntries,
                    maxBytes);
            while (next.entries.size() > maxEntries || next.sizeBytes > maxBytes) {
                next = next.without(next.entries.values().iterator().next());
            }
            return next;
        }

        Shelf without(Numbered gone) {
            return new Shelf(
                    entries.without(gone.number()), sizeBytes - gone.entry().sizeBytes(), maxEntries, maxBytes);
        }
    }

    private record Commands(SharedTree<Long, Uuid> inOrder, SharedTree<Uuid, Long> places, long next) {
        Commands with(Uuid id) {
            var more = new Commands(inOrder.with(next, id), places.with(id, next), next + 1);
            long oldest = next - COMMANDS_REMEMBERED;
            return oldest < 0
                    ? more
                    : new Commands(
                            more.inOrder.without(oldest),
                            more.places.without(Objects.requireNonNull(inOrder.get(oldest))),
                            more.next);
        }
    }

    private final Shelf changes;
    private final Shelf routine;
    private final Shelf refusals;
    private final Commands commands;
    private final long lastNumber;

    private AuditLog(Shelf changes, Shelf routine, Shelf refusals, Commands commands, long lastNumber) {
        this.changes = changes;
        this.routine = routine;
        this.refusals = refusals;
        this.commands = commands;
        this.lastNumber = lastNumber;
    }

    /** The log whose {@link #entries} and {@link #commandIds} these are. */
    public static AuditLog of(List<Numbered> entries, List<Uuid> commandIds) {
        AuditLog log = EMPTY;
        for (Numbered entry : entries) {
            log = log.shelve(entry);
        }
        for (Uuid id : commandIds) {
            log = log.withCommand(id);
        }
        return log;
    }

    /** Oldest first. */
    public List<Numbered> entries() {
        List<Numbered> all = new ArrayList<>(changes.entries().values());
        all.addAll(routine.entries().values());
        all.addAll(refusals.entries().values());
        all.sort(Comparator.comparingLong(Numbered::number));
        return all;
    }

    /** Of the latest commands that wrote entries, oldest first. */
    public Collection<Uuid> commandIds() {
        return commands.inOrder().values();
    }

    public boolean hasCommand(Uuid id) {
        return commands.places().get(id) != null;
    }

    public AuditLog withCommand(Uuid id) {
        return hasCommand(id) ? this : new AuditLog(changes, routine, refusals, commands.with(id), lastNumber);
    }

    /** Adds the entry as the latest. A refusal takes the place of an earlier one like it, and counts that too. */
    public AuditLog with(AuditEntry entry) {
        if (entry.refused() != null) {
            AuditEntry.Likeness likeness = entry.likeness();
            for (Numbered earlier : refusals.entries().values()) {
                if (earlier.entry().likeness().equals(likeness)) {
                    return new AuditLog(changes, routine, refusals.without(earlier), commands, lastNumber)
                            .shelve(new Numbered(lastNumber + 1, entry.counting(earlier.entry())));
                }
            }
        }
        return shelve(new Numbered(lastNumber + 1, entry));
    }

    private AuditLog shelve(Numbered added) {
        if (added.entry().refused() != null) {
            return new AuditLog(changes, routine, refusals.with(added), commands, added.number());
        }
        return added.entry().deed().routine()
                ? new AuditLog(changes, routine.with(added), refusals, commands, added.number())
                : new AuditLog(changes.with(added), routine, refusals, commands, added.number());
    }
}
