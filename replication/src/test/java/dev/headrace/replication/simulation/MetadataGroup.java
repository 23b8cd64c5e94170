package dev.headrace.replication.simulation;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.ImageFeed;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.cluster.command.ChangeInSync;
import dev.headrace.cluster.format.CommandFormat;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.protocol.Refusal;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.common.protocol.Errors;

/**
 * Stands in for Raft: one ordered log, whose leader commits only while it reaches a majority. Each node applies it at
 * its own pace, and some skip ahead as a snapshot does. A deposed leader does not know at once, replies get lost, and commands commit late or twice.
 */
final class MetadataGroup {
    /** Hears of each command as it commits. */
    interface Observer {
        void committed(Command<?> command, ClusterImage before, ClusterImage after);
    }

    private record Entry(Command<?> command, Consumer<MetadataLog.Committed<?>> onCommit) {}

    private static final int TICK_MS = 100;
    private static final int APPEND_TIMEOUT_MS = 3_000;

    private final World world;
    private final Network network;
    private final Observer observer;
    private final List<ClusterImage> images = new ArrayList<>();
    private final Map<Integer, Copy> copies = new TreeMap<>();
    private final Map<Integer, Integer> appliedByLastRun = new TreeMap<>();
    private final Set<Integer> dismissed = new TreeSet<>();
    private final Queue<Entry> uncommitted = new ArrayDeque<>();
    private Copy leader;
    private long term;
    private int termStartIndex;
    private long electionAtMs;
    private long heldUntilMs;
    private boolean faulty;

    MetadataGroup(World world, Network network, ClusterImage formed, Observer observer) {
        this.world = world;
        this.network = network;
        this.observer = observer;
        images.add(formed);
        world.afterMs(0, this::tick);
    }

    /** What is committed, which no node need know yet. */
    ClusterImage image() {
        return images.get(lastIndex());
    }

    int lastIndex() {
        return images.size() - 1;
    }

    /** The leader's node id, or -1. */
    int leaderId() {
        return leader == null ? -1 : leader.node;
    }

    void setFaulty(boolean next) {
        faulty = next;
    }

    void holdCommits(long durationMs) {
        heldUntilMs = Math.max(heldUntilMs, world.nowMs() + durationMs);
    }

    void holdApplying(int node, long durationMs) {
        Copy copy = copies.get(node);
        if (copy != null) {
            copy.lane.stall(durationMs);
        }
    }

    /** The node then goes straight to the latest image. */
    void holdAndSkip(int node, long durationMs) {
        holdApplying(node, durationMs);
        if (copies.containsKey(node)) {
            copies.get(node).takesSnapshots = true;
        }
    }

    /** A starting node may have applied less than its last run did. */
    MetadataLog join(int node, Threads threads) {
        int applied = Math.max(0, appliedByLastRun.getOrDefault(node, 0) - world.between(0, 3));
        var copy = new Copy(node, threads, applied);
        copies.put(node, copy);
        return copy;
    }

    void leave(int node) {
        Copy copy = copies.remove(node);
        if (copy != null) {
            appliedByLastRun.put(node, copy.applied);
        }
    }

    /** Stands in for a change of the group's members: the node no longer votes or leads. */
    void dismiss(int node) {
        dismissed.add(node);
    }

    private boolean talks(Copy one, Copy other) {
        return isPresent(one)
                && isPresent(other)
                && (one.node == other.node
                        || (network.carries(one.node, other.node) && network.carries(other.node, one.node)));
    }

    private boolean isPresent(Copy copy) {
        return copy != null && copy.equals(copies.get(copy.node)) && copy.threads.isRunning();
    }

    private boolean hasMajority(Copy candidate) {
        int voters = 0;
        int votes = 0;
        for (ClusterNode node : image().nodes()) {
            // A newcomer votes only once it has run.
            if (!dismissed.contains(node.id())
                    && (node.incarnation() > 0 || images.get(0).node(node.id()) != null)) {
                voters++;
                votes += talks(candidate, copies.get(node.id())) ? 1 : 0;
            }
        }
        return votes > voters / 2 && !dismissed.contains(candidate.node);
    }

    private void tick() {
        if (hasMajority(leader)) {
            electionAtMs = world.nowMs() + world.between(300, 900);
        } else if (world.nowMs() >= electionAtMs) {
            elect();
        }
        commitWhatCan();
        copies.values().forEach(Copy::noticeSilence);
        world.afterMs(TICK_MS, this::tick);
    }

    void elect() {
        List<Copy> able = copies.values().stream().filter(this::hasMajority).toList();
        if (able.isEmpty()) {
            return;
        }
        // The new leader has some prefix of what the old one had not committed.
        for (int kept = world.between(0, uncommitted.size()); kept > 0; kept--) {
            commit(uncommitted.remove().command());
            world.reach(Moment.COMMAND_COMMITTED_LATE);
        }
        uncommitted.clear();
        leader = world.pick(able);
        term++;
        termStartIndex = lastIndex();
        world.note("node %d leads the metadata in term %d", leader.node, term);
        world.reach(Moment.CONTROLLER_CHANGE);
    }

    private void commitWhatCan() {
        while (!uncommitted.isEmpty() && hasMajority(leader) && world.nowMs() >= heldUntilMs) {
            Entry entry = uncommitted.remove();
            entry.onCommit().accept(commit(entry.command()));
            if (faulty && world.chance(0.05)) {
                world.afterMs(world.spread(1, 5_000), () -> repeat(entry.command()));
            }
        }
        for (Copy copy : copies.values()) {
            if (talks(copy, leader)) {
                copy.hear();
            }
        }
    }

    private void repeat(Command<?> command) {
        if (faulty && hasMajority(leader)) {
            world.reach(Moment.COMMAND_COMMITTED_TWICE);
            uncommitted.add(new Entry(command, committed -> {}));
        }
    }

    private MetadataLog.Committed<?> commit(Command<?> command) {
        ClusterImage before = image();
        Command.Applied<?> applied;
        try {
            applied = CommandFormat.decode(CommandFormat.encode(command)).applyTo(before);
        } catch (FormatException e) {
            throw new UncheckedIOException(e);
        }
        images.add(applied.image());
        world.note("commit %d: %s -> %s", lastIndex(), command, applied.reply());
        observer.committed(command, before, applied.image());
        return new MetadataLog.Committed<>(lastIndex(), applied.reply());
    }

    /** One run's copy of the log. */
    private final class Copy implements MetadataLog {
        private record Awaited(long index, CompletableFuture<Void> future) {}

        final int node;
        final Threads threads;
        final Threads.Lane lane;
        int applied;

        private final ImageFeed feed = new ImageFeed();
        private final List<Runnable> leadershipListeners = new ArrayList<>();
        private final List<Awaited> awaited = new ArrayList<>();
        private Leadership leadership = new Leadership(Leadership.UNKNOWN, false, 0);
        private Leadership heard = leadership;
        private boolean takesSnapshots = world.chance(0.3);
        private int received;
        private long heardAtMs;

        Copy(int node, Threads threads, int applied) {
            this.node = node;
            this.threads = threads;
            this.lane = threads.lane(world.spread(500, 40_000));
            this.applied = applied;
            this.received = applied;
            feed.publish(images.get(applied));
        }

        void hear() {
            heardAtMs = hasMajority(leader) ? world.nowMs() : heardAtMs;
            while (received < lastIndex()) {
                int index = ++received;
                lane.execute(() -> apply(index));
            }
            if (heard.term() < term || (heard.leaderId() == Leadership.UNKNOWN && hasMajority(leader))) {
                learn(new Leadership(leader.node, equals(leader) && received >= termStartIndex, term));
            }
        }

        void noticeSilence() {
            if (heard.leaderId() != Leadership.UNKNOWN && world.nowMs() - heardAtMs > 1_200) {
                learn(new Leadership(Leadership.UNKNOWN, false, heard.term()));
            }
        }

        private void learn(Leadership next) {
            heard = next;
            lane.execute(() -> {
                leadership = next;
                leadershipListeners.forEach(Runnable::run);
            });
        }

        private void apply(int index) {
            if (takesSnapshots && index < received && !equals(leader)) {
                world.reach(Moment.METADATA_SKIPPED);
            } else if (equals(copies.get(node))) {
                world.note("node %d applies %d", node, index);
                feed.publish(images.get(index));
                applied = index;
                List<Awaited> due =
                        awaited.stream().filter(each -> each.index() <= index).toList();
                awaited.removeAll(due);
                due.forEach(each -> each.future().complete(null));
            }
        }

        @Override
        @SuppressWarnings("unchecked") // The reply is that of this same command.
        public <R> CompletableFuture<Committed<R>> append(Command<R> command) {
            if (!leadership.leading() || !equals(copies.get(node))) {
                return CompletableFuture.failedFuture(new Refusal(Errors.NOT_CONTROLLER, "Not the leader."));
            }
            var reply = new CompletableFuture<Committed<R>>();
            lane.schedule(
                    APPEND_TIMEOUT_MS,
                    () -> reply.completeExceptionally(new Refusal(Errors.REQUEST_TIMED_OUT, "Not known in time.")));
            if (equals(leader) && leadership.term() == term) {
                uncommitted.add(new Entry(command, committed -> answer(reply, (Committed<R>) committed)));
                world.afterUs(2 * network.delayUs(), MetadataGroup.this::commitWhatCan);
                if (command instanceof ChangeInSync) {
                    world.reach(Moment.IN_SYNC_PROPOSAL);
                }
            }
            return reply;
        }

        private <R> void answer(CompletableFuture<Committed<R>> reply, Committed<R> committed) {
            if (faulty && world.chance(0.05)) {
                world.reach(Moment.REPLY_LOST);
            } else {
                var unused = whenApplied(committed.index()).thenRun(() -> reply.complete(committed));
            }
        }

        @Override
        public ClusterImage image() {
            return feed.image();
        }

        @Override
        public Cluster.Subscription subscribe(Cluster.Listener listener) {
            return feed.subscribe(listener);
        }

        @Override
        public Leadership leadership() {
            return leadership;
        }

        @Override
        public Set<Integer> voters() {
            return image().nodes().stream()
                    .map(ClusterNode::id)
                    .filter(id -> !image().standing(id).isBeingEmptied())
                    .collect(Collectors.toSet());
        }

        @Override
        public void onLeadershipChange(Runnable task) {
            leadershipListeners.add(task);
        }

        @Override
        public long appliedIndex() {
            return applied;
        }

        @Override
        public CompletableFuture<Void> whenApplied(long index) {
            if (index <= applied) {
                return CompletableFuture.completedFuture(null);
            }
            var future = new CompletableFuture<Void>();
            awaited.add(new Awaited(index, future));
            return future;
        }
    }
}
