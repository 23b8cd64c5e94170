package dev.headrace.server.steering;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.steer.Announcement;
import dev.headrace.coordinator.steer.Announcer;
import dev.headrace.coordinator.steer.Held;
import dev.headrace.coordinator.steer.HolderMap;
import dev.headrace.coordinator.steer.Tasks;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Scheduler;
import dev.headrace.server.api.groups.GroupHandlers;
import dev.headrace.server.api.records.Allowance;
import dev.headrace.server.api.records.ReadGate;
import dev.headrace.server.api.records.Reading;
import dev.headrace.server.calls.Procedure;
import dev.headrace.server.groups.Coordinators.Here;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * This node's part in pausing groups: it announces the holders of the groups that it coordinates, hears those of all
 * groups, and tells Fetch whom to keep waiting. Flow rules rely on the same holders, so its version changes with them too.
 * Any thread may call it; the work is done on the coordinator's.
 */
public final class Pauses implements ReadGate, Cluster.Listener, AutoCloseable {
    private final Here here;
    private final Scheduler thread;
    private final HolderMap holders;
    private final Announcer announcer;
    private final AtomicLong version = new AtomicLong();
    private final Set<Runnable> watchers = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    /** Subscribe it to the cluster next. */
    Pauses(Here here) {
        this.here = here;
        this.thread = here.groups().thread();
        this.holders = new HolderMap(thread, here.cluster()::image, this::holdersChanged);
        this.announcer = new Announcer(here.cluster().localNodeId(), here.groups(), this::deliver);
        thread.execute(holders::start);
        here.groups().watchHolders(announcer);
        here.calls()
                .serve(
                        Procedure.ANNOUNCE_HOLDERS,
                        content -> CompletableFuture.supplyAsync(
                                () -> {
                                    holders.accept(Wire.announcement(content));
                                    return new byte[0];
                                },
                                thread));
    }

    @Override
    public void changed(ClusterImage before, ClusterImage after) {
        if (!before.groups().equals(after.groups()) || !before.flowRules().equals(after.flowRules())) {
            wakeReaders();
        }
        Tasks.offer(thread, this::follow);
    }

    @Override
    public Allowance allowance(Reading reading, boolean mayBlock) {
        boolean paused = holders.mayWithhold(reading.partition())
                && holders.withholds(reading.partition(), reading.topic(), GroupHandlers.clientOf(reading.reader()));
        return paused ? Allowance.NOTHING : Allowance.FREE;
    }

    @Override
    public long version() {
        return version.get();
    }

    @Override
    public boolean watch(long seenVersion, Runnable watcher) {
        watchers.add(watcher);
        return version.get() == seenVersion;
    }

    @Override
    public void unwatch(Runnable watcher) {
        watchers.remove(watcher);
    }

    @Override
    public void close() {
        closed = true;
        Tasks.offer(thread, announcer::stop);
    }

    /** Whether every live node has come to know the holders of a group that this node coordinates. */
    CompletableFuture<Boolean> told(String groupId) {
        return announcer.told(groupId);
    }

    public List<String> groupsOf(PartitionId partition, ClientIdentity reader) {
        return holders.groupsOf(partition, reader);
    }

    /** By all groups, of the topics that a group's pause or flow rule covers. */
    public List<Held> held() {
        return holders.held();
    }

    private CompletableFuture<?> deliver(ClusterNode node, Announcement announcement) {
        return node.id() == here.cluster().localNodeId()
                ? CompletableFuture.runAsync(() -> holders.accept(announcement), thread)
                : here.calls().call(node, Procedure.ANNOUNCE_HOLDERS, Wire.of(announcement));
    }

    private void holdersChanged() {
        wakeReaders();
        follow();
    }

    private void follow() {
        if (!closed) {
            ClusterImage image = here.cluster().image();
            announcer.follow(image, holders.watchedTopics(image));
        }
    }

    private void wakeReaders() {
        version.incrementAndGet();
        for (Runnable watcher : List.copyOf(watchers)) {
            if (watchers.remove(watcher)) {
                watcher.run();
            }
        }
    }
}
