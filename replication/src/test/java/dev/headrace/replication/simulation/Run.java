package dev.headrace.replication.simulation;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.command.ChangeInSync;
import dev.headrace.cluster.member.Member;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.peer.Peers;
import dev.headrace.protocol.peer.Service;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.replication.Replicas;
import dev.headrace.storage.DiskSpace;
import dev.headrace.storage.JournaledStore;
import dev.headrace.storage.Log;
import dev.headrace.storage.LogSettings;
import dev.headrace.storage.LogStore;
import dev.headrace.storage.StoreOptions;
import dev.headrace.storage.StoreThreads;
import java.io.IOException;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** One run of a node's process: the production member, replicas and store, started and stopped as the server does. */
final class Run {
    private static final StoreOptions OPTIONS = StoreOptions.DEFAULTS
            .withJournalBytes(96 << 10)
            .withCleanupIntervalMs(1_000)
            .withCompactionMemoryBytes(4 << 10);

    final Machine machine;
    final int node;
    final Threads threads;

    private final Site site;
    private final World world;
    private final Threads.Lane requests;
    private final Threads.Lane replication;
    private final Threads.Lane journal;
    private final Threads.Lane checkpointer;
    private final Threads.Lane writer;
    private final JournaledStore store;
    private final Member member;
    private final Peers replicationPeers;
    private final Set<PartitionId> opened = new HashSet<>();
    private Replicas replicas;
    private Cluster.Subscription subscription;
    private Branch branch;
    private Cluster.Subscription branchSubscription;
    private long incarnation = Member.UNCLEAN;
    private boolean stopping;
    private boolean closed;
    private boolean ended;

    Run(Machine machine, Site site, long cleanIncarnation) throws IOException {
        this.machine = machine;
        this.node = machine.node;
        this.site = site;
        this.world = site.world();
        threads = new Threads(world, this::afterTask);
        requests = threads.lane(300);
        replication = threads.lane(world.spread(100, 3_000));
        writer = threads.lane(world.spread(100, 3_000));
        journal = threads.lane(world.spread(500, 40_000));
        checkpointer = threads.lane(world.spread(1_000, 200_000));
        var storeThreads = new StoreThreads(writer, journal, checkpointer, threads.lane(10_000), () -> 0);
        store = JournaledStore.open(
                machine.disk, Machine.DIRECTORY, OPTIONS, storeThreads, new Random(world.random.nextLong()));
        replicationPeers = site.network().open(node, Service.REPLICATION, replication);
        Peers control = site.network().open(node, Service.CONTROL, threads.lane(500));
        member = new Member(site.metadata().join(node, threads), control, machine.self);
        member.start();
        var unused = member.register(store.wasClosedCleanly() ? cleanIncarnation : Member.UNCLEAN)
                .whenComplete((self, failure) ->
                        threads.lane(world.spread(100, 200_000)).execute(() -> registered(self, failure)));
    }

    private void registered(ClusterNode self, Throwable failure) {
        if (closed || (failure != null && machine.isGone())) {
            return;
        }
        if (failure != null) {
            world.failBecause(failure, "Node " + node + " could not register");
            return;
        }
        incarnation = self.incarnation();
        world.note("node %d serves as incarnation %d", node, incarnation);
        replicas = new Replicas(
                new Overheard(), new Observed(), replicationPeers, threads.lane(20_000), this::storageFailed);
        subscription = member.subscribe(replicas);
        if (site.bank().get() != null) {
            branch = new Branch(world, site.bank().get(), this, replicas);
            branchSubscription = member.subscribe(branch);
        }
        member.serve(replicas);
    }

    private void storageFailed(String reason) {
        if (!closed) {
            var unused = member.retire();
            machine.storageFailed(this, reason);
        }
    }

    private void afterTask() {
        if (replicas != null && !ended) {
            for (Ledger ledger : site.ledgers()) {
                Log log = machine.log(ledger.id);
                if (log != null && log.syncedOffset() > log.writtenOffset()) {
                    ledger.fail("node %d counts offsets as synced that it has not written", node);
                }
                PartitionLeader leader = replicas.leader(ledger.id);
                if (leader != null && log.damage() == null) {
                    ledger.observe(node, leader);
                }
            }
        }
        if (!ended) {
            machine.endIfDiskIsDown();
        }
    }

    boolean isServing() {
        return replicas != null && !closed;
    }

    boolean isHealthy() {
        return isServing() && !stopping && store.failure() == null && replicas.whyNotCaughtUp() == null;
    }

    boolean hasEnded() {
        return ended;
    }

    long incarnation() {
        return incarnation;
    }

    long replicationTasksRun() {
        return replication.tasksRun();
    }

    ClusterImage image() {
        return replicas.image();
    }

    PartitionLeader leader(PartitionId id) {
        return replicas.leader(id);
    }

    /** Null unless a consumer may read the partition here. */
    ReadableReplica readable(PartitionId id) {
        PartitionLeader leader = replicas.leader(id);
        return leader == null ? replicas.follower(id) : ReadableReplica.of(leader);
    }

    Branch branch() {
        return branch;
    }

    /** Runs a client's request, after those that came before it. */
    void request(Runnable request) {
        if (!closed) {
            requests.execute(() -> {
                if (!closed) {
                    request.run();
                    replicas.submit();
                }
            });
        }
    }

    void submit(Command<?> command) {
        var unused = member.submit(command);
    }

    boolean hasLog(PartitionId id) {
        return store.logIds().contains(id);
    }

    void checkEmptyIfRemoved() {
        Departure departure = image().departure(node);
        if (departure != null && departure.reason() == Departure.Reason.REMOVED && store.failure() == null) {
            for (Ledger ledger : site.ledgers()) {
                if (opened.contains(ledger.id) && hasLog(ledger.id)) {
                    ledger.fail("the removed node %d keeps its log", node);
                }
            }
        }
    }

    void stallDisk(long durationMs) {
        int reach = world.random.nextInt(4);
        if (reach != 0) {
            journal.stall(durationMs);
        }
        if (reach != 1) {
            checkpointer.stall(durationMs);
        }
        if (reach == 3) {
            writer.stall(durationMs);
        }
    }

    void stallReplication(long durationMs) {
        replication.stall(durationMs);
    }

    void stopInOrder() {
        if (!stopping) {
            stopping = true;
            world.note("node %d is told to stop", node);
            var unused = member.retire().whenComplete((retired, failure) -> requests.execute(this::finishStopping));
        }
    }

    private void finishStopping() {
        var unused = close().whenComplete((done, failure) -> world.afterUs(0, () -> {
            if (!ended) {
                machine.stopped(store.failure() == null ? incarnation : Member.UNCLEAN);
            }
        }));
    }

    private CompletableFuture<Void> close() {
        if (!closed) {
            closed = true;
            if (branch != null) {
                branchSubscription.close();
                branch.close();
            }
            if (replicas != null) {
                subscription.close();
                replicas.stop();
            }
            member.close();
            site.metadata().leave(node);
            site.network().closeAll(node);
        }
        return store.closeAsync();
    }

    /** The disk is down by now, and the links go first, so nothing that the process still does is seen outside. */
    void end() {
        ended = true;
        var unused = close();
        threads.end();
    }

    /** Lets the checks see what a leader proposes, at the moment when it first does. */
    private final class Overheard implements Cluster {
        private final Set<ChangeInSync.Change> proposed = new HashSet<>();

        @Override
        public <R> CompletableFuture<R> submit(Command<R> command) {
            if (command instanceof ChangeInSync changes) {
                changes.changes().stream()
                        .filter(change -> proposed.add(change) && change.endsLeadershipIn(replicas.image()))
                        .forEach(this::checkNothingIsLeftBehind);
            }
            return member.submit(command);
        }

        private void checkNothingIsLeftBehind(ChangeInSync.Change change) {
            for (Ledger ledger : site.ledgers()) {
                if (ledger.id.equals(change.partition())) {
                    ledger.copies.checkPassedOn(ledger, node, change);
                }
            }
        }

        @Override
        public int localNodeId() {
            return node;
        }

        @Override
        public ClusterImage image() {
            return member.image();
        }

        @Override
        public Subscription subscribe(Listener listener) {
            return member.subscribe(listener);
        }
    }

    /** Lets the checks see the logs without opening them, which would change their settings. */
    private final class Observed implements LogStore {
        @Override
        public Log open(PartitionId id, LogSettings settings) {
            Log log = store.open(id, settings);
            machine.opened(id, log);
            opened.add(id);
            return log;
        }

        @Override
        public Set<PartitionId> logIds() {
            return store.logIds();
        }

        @Override
        public CompletableFuture<Void> delete(PartitionId id) {
            Departure departure = member.image().departure(node);
            if (departure != null && departure.reason() == Departure.Reason.FORGOTTEN) {
                world.fail("The forgotten node %d deletes its log of %s", node, id);
            }
            world.reachIf(!opened.contains(id), Moment.LEFTOVER_SWEPT);
            machine.deleted(id);
            return store.delete(id);
        }

        @Override
        public void submit() {
            store.submit();
        }

        @Override
        public String failure() {
            return store.failure();
        }

        @Override
        public CompletableFuture<String> whenFailed() {
            return store.whenFailed();
        }

        @Override
        public DiskSpace space() {
            return store.space();
        }

        @Override
        public void close() {
            store.close();
        }
    }
}
