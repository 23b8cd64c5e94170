package dev.headrace.coordinator.steer;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.protocol.Scheduler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Announcement} of one partition of the offsets topic in one leader epoch, and how far it has got. It reads
 * only the groups that changed, and only what is acknowledged. One reading, and one delivery to each node, is under way
 * at a time, so changes that come fast share them. The coordinator's thread owns it.
 */
final class Bulletin {
    /** How long a reply may wait for a node that does not answer. By then the controller has usually given it up. */
    static final long MAX_WAIT_MS = 2_500;

    static final long RETRY_MS = 200;

    /** A node in one epoch. In the next it may have restarted, and forgotten. */
    private record Reader(int nodeId, long epoch) {}

    private static final class Waiter {
        final CompletableFuture<Boolean> told;
        final long reading;
        final Scheduler.Timer deadline;
        /** The version that came of its reading, once that is over. */
        long version = Long.MAX_VALUE;

        Waiter(CompletableFuture<Boolean> told, long reading, Scheduler.Timer deadline) {
            this.told = told;
            this.reading = reading;
            this.deadline = deadline;
        }
    }

    private final GroupCoordinator coordinator;
    private final Scheduler thread;
    private final Announcer.Courier courier;
    private final Map<String, Set<Held>> byGroup = new HashMap<>();
    private final Set<String> stale = new HashSet<>();
    private final Map<Reader, Long> versionByReader = new HashMap<>();
    private final Set<Reader> delivering = new HashSet<>();
    private final List<Waiter> waiters = new ArrayList<>();
    private ClusterImage image = ClusterImage.EMPTY;
    private Set<Uuid> watched = Set.of();
    private Announcement latest;
    private boolean allStale = true;
    private boolean reading;
    private long readingsBegun;
    private long readingsDone;
    private boolean ended;

    Bulletin(int partition, int leaderEpoch, GroupCoordinator coordinator, Announcer.Courier courier) {
        this.coordinator = coordinator;
        this.thread = coordinator.thread();
        this.courier = courier;
        this.latest = new Announcement(partition, leaderEpoch, 0, List.of());
    }

    int leaderEpoch() {
        return latest.leaderEpoch();
    }

    void follow(ClusterImage next, Set<Uuid> topics, boolean scopeChanged) {
        image = next;
        watched = topics;
        allStale |= scopeChanged;
        advance();
    }

    void changed(String groupId) {
        stale.add(groupId);
        readIfDue();
    }

    void await(CompletableFuture<Boolean> told) {
        Scheduler.Timer deadline = thread.schedule(MAX_WAIT_MS, () -> {
            told.complete(false);
            waiters.removeIf(waiter -> waiter.told.isDone());
        });
        waiters.add(new Waiter(told, isDue() ? readingsBegun + 1 : readingsBegun, deadline));
        advance();
    }

    void end() {
        ended = true;
        List<Waiter> left = List.copyOf(waiters);
        waiters.clear();
        left.forEach(waiter -> release(waiter, false));
    }

    private void advance() {
        if (ended) {
            return;
        }
        readIfDue();
        long everywhere = deliver();
        var done = new ArrayList<Waiter>();
        for (Waiter waiter : waiters) {
            if (waiter.reading <= readingsDone) {
                waiter.version = Math.min(waiter.version, latest.version());
            }
            if (waiter.version <= everywhere) {
                done.add(waiter);
            }
        }
        waiters.removeAll(new HashSet<>(done));
        done.forEach(waiter -> release(waiter, true));
    }

    private static void release(Waiter waiter, boolean told) {
        waiter.deadline.cancel();
        waiter.told.complete(told);
    }

    /** Once the last pause or rule has ended, one more reading withdraws what was said. */
    private boolean isDue() {
        return (allStale || !stale.isEmpty()) && (Watched.any(image) || !byGroup.isEmpty());
    }

    private void readIfDue() {
        if (reading || ended || !isDue()) {
            return;
        }
        reading = true;
        readingsBegun++;
        Set<String> groupIds = allStale ? null : Set.copyOf(stale);
        allStale = false;
        stale.clear();
        var unused = coordinator
                .callPartition(latest.partition(), host -> read(host, groupIds))
                .whenComplete((found, refusal) -> Tasks.offer(thread, () -> finishReading(found)));
    }

    private Map<String, Set<Held>> read(GroupHost host, @Nullable Set<String> groupIds) {
        var found = new HashMap<String, Set<Held>>();
        if (groupIds == null) {
            byGroup.keySet().forEach(groupId -> found.put(groupId, Set.of()));
            host.forEachGroup((groupId, group) -> found.put(groupId, heldBy(groupId, group)));
        } else {
            groupIds.forEach(groupId -> found.put(groupId, heldBy(groupId, host.find(groupId))));
        }
        return found;
    }

    /** What a wholly watched group holds is how the nodes learn which topics to watch. */
    private Set<Held> heldBy(String groupId, @Nullable Group group) {
        boolean everything = Watched.wholly(groupId, image);
        if (group == null || group.isEmpty() || (!everything && watched.isEmpty())) {
            return Set.of();
        }
        return Held.by(groupId, group, topicId -> everything || watched.contains(topicId));
    }

    private void finishReading(@Nullable Map<String, Set<Held>> found) {
        if (ended) {
            return;
        }
        if (found == null) {
            // The partition is being loaded.
            allStale = true;
            thread.schedule(RETRY_MS, () -> {
                reading = false;
                advance();
            });
            return;
        }
        // The first is sent even if it is empty: it replaces that of the last coordinator, and new nodes wait for it.
        boolean differs = latest.version() == 0;
        for (var group : found.entrySet()) {
            Set<Held> now = group.getValue();
            Set<Held> before = now.isEmpty() ? byGroup.remove(group.getKey()) : byGroup.put(group.getKey(), now);
            differs |= !now.equals(before == null ? Set.of() : before);
        }
        if (differs) {
            List<Held> held = byGroup.values().stream().flatMap(Set::stream).toList();
            latest = new Announcement(latest.partition(), latest.leaderEpoch(), latest.version() + 1, held);
        }
        reading = false;
        readingsDone = readingsBegun;
        advance();
    }

    /** Returns the latest version that every live node has. */
    private long deliver() {
        long everywhere = latest.version();
        if (everywhere == 0) {
            return 0;
        }
        var live = new HashSet<Reader>();
        for (ClusterNode node : image.nodes()) {
            if (node.isAlive()) {
                var reader = new Reader(node.id(), node.epoch());
                live.add(reader);
                long known = versionByReader.getOrDefault(reader, 0L);
                everywhere = Math.min(everywhere, known);
                if (known < latest.version() && delivering.add(reader)) {
                    deliverTo(node, reader, latest);
                }
            }
        }
        versionByReader.keySet().retainAll(live);
        return everywhere;
    }

    private void deliverTo(ClusterNode node, Reader reader, Announcement sent) {
        Runnable next = () -> {
            delivering.remove(reader);
            advance();
        };
        var unused = courier.deliver(node, sent)
                .whenComplete((answer, failure) -> Tasks.offer(thread, () -> {
                    if (failure == null) {
                        versionByReader.put(reader, sent.version());
                        next.run();
                    } else if (!ended) {
                        thread.schedule(RETRY_MS, next);
                    }
                }));
    }
}
