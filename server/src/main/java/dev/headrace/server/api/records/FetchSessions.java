package dev.headrace.server.api.records;

import dev.headrace.protocol.Refusal;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;

/**
 * A node's fetch sessions. When there is no room, sessions that have lain unused make way; failing that, a reader goes
 * without one and sends whole requests. Any thread may call it.
 */
final class FetchSessions {
    static final long EVICTABLE_AFTER_MS = 120_000;

    private record Slot(FetchSession session, int partitions, long lastUsedMs) {}

    private final int maxSessions;
    private final int maxPartitions;
    private final RandomGenerator ids;

    /** The least recently used first. */
    private final Map<Integer, Slot> slots = new LinkedHashMap<>();

    private int partitions;

    FetchSessions(int maxSessions, int maxPartitions, RandomGenerator ids) {
        this.maxSessions = maxSessions;
        this.maxPartitions = maxPartitions;
        this.ids = ids;
    }

    /** Returns null if there is no room. */
    synchronized @Nullable FetchSession open(
            KafkaPrincipal owner, boolean withTopicIds, List<FetchTarget> targets, long nowMs) {
        if (!couldExist(targets) || !makeRoom(targets.size(), nowMs)) {
            return null;
        }
        int id;
        do {
            // Random, so that a reader from before a restart does not find itself in another's session.
            id = ids.nextInt(1, Integer.MAX_VALUE);
        } while (slots.containsKey(id));
        var session = new FetchSession(id, owner, withTopicIds);
        session.update(0, withTopicIds, targets, List.of());
        keep(session, nowMs);
        return session;
    }

    /** Applies an incremental request. Returns null if that leaves the session empty, which ends it. */
    synchronized @Nullable FetchSession resume(
            int id,
            KafkaPrincipal reader,
            int epoch,
            boolean withTopicIds,
            List<FetchTarget> changed,
            List<PartitionRef> forgotten,
            long nowMs) {
        FetchSession session = sessionOf(id, reader);
        if (session == null) {
            throw startAgain(Errors.FETCH_SESSION_ID_NOT_FOUND);
        }
        Errors error = session.update(epoch, withTopicIds, changed, forgotten);
        if (error != Errors.NONE) {
            throw startAgain(error);
        }
        close(id);
        if (session.size() == 0) {
            return null;
        }
        if (!couldExist(changed) || !makeRoom(session.size(), nowMs)) {
            throw startAgain(Errors.FETCH_SESSION_ID_NOT_FOUND);
        }
        keep(session, nowMs);
        return session;
    }

    synchronized void close(int id, KafkaPrincipal reader) {
        if (sessionOf(id, reader) != null) {
            close(id);
        }
    }

    /** A session tells what its reader reads, so to anybody else it does not exist. */
    private @Nullable FetchSession sessionOf(int id, KafkaPrincipal reader) {
        Slot slot = slots.get(id);
        return slot != null && slot.session().owner().equals(reader) ? slot.session() : null;
    }

    private void close(int id) {
        Slot slot = slots.remove(id);
        if (slot != null) {
            partitions -= slot.partitions();
        }
    }

    private static boolean couldExist(List<FetchTarget> targets) {
        return targets.stream().allMatch(target -> target.partition().topic().couldExist());
    }

    private void keep(FetchSession session, long nowMs) {
        var slot = new Slot(session, session.size(), nowMs);
        slots.put(session.id(), slot);
        partitions += slot.partitions();
    }

    private boolean makeRoom(int wantedPartitions, long nowMs) {
        Iterator<Slot> oldestFirst = slots.values().iterator();
        while (slots.size() >= maxSessions || partitions + wantedPartitions > maxPartitions) {
            Slot oldest = oldestFirst.hasNext() ? oldestFirst.next() : null;
            if (oldest == null || nowMs - oldest.lastUsedMs() < EVICTABLE_AFTER_MS) {
                return false;
            }
            oldestFirst.remove();
            partitions -= oldest.partitions();
        }
        return true;
    }

    private static Refusal startAgain(Errors error) {
        return new Refusal(error, "The fetch session cannot go on. Send a full request.");
    }
}
