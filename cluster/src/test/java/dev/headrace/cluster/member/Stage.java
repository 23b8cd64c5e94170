package dev.headrace.cluster.member;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.ImageFeed;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.LocalLogs;
import dev.headrace.cluster.LogEnd;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.cluster.NodeLoad;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.protocol.Errors;

/** Members on one fake clock, with an ordered list for their log and a network that the test controls. */
final class Stage {
    final FakeScheduler clock = new FakeScheduler();
    final InMemoryCluster committed = new InMemoryCluster(3, Map.of());

    private final List<ClusterImage> history = new ArrayList<>(List.of(committed.image()));
    private final Map<Integer, Actor> actors = new TreeMap<>();
    private int controllerId = 1;
    private long term = 1;

    Stage() {
        for (int id = 1; id <= 3; id++) {
            start(id, 1);
        }
        clock.advanceMs(500);
    }

    Actor node(int id) {
        return actors.get(id);
    }

    Actor start(int id, long cleanIncarnation) {
        return start(id, cleanIncarnation, history.size() - 1);
    }

    Actor start(int id, long cleanIncarnation, int appliedIndex) {
        var actor = new Actor(id, appliedIndex);
        actors.put(id, actor);
        actor.member.start();
        actor.member.serve(actor);
        actor.registered = actor.member.register(cleanIncarnation);
        return actor;
    }

    /** With -1 there is no quorum. */
    void elect(int id) {
        controllerId = id;
        term++;
        actors.values().forEach(actor -> actor.execute(actor.onLeadershipChange));
    }

    <R> MetadataLog.Committed<R> commit(Command<R> command) {
        R reply = committed.submit(command).join();
        history.add(committed.image());
        actors.values().forEach(actor -> actor.execute(actor::catchUp));
        return new MetadataLog.Committed<>(history.size() - 1, reply);
    }

    /** One process. */
    final class Actor implements Scheduler, Peers, MetadataLog, LocalLogs {
        final Member member;
        CompletableFuture<ClusterNode> registered;
        LogEnd logEnd;
        NodeLoad load = NodeLoad.UNKNOWN;

        /** Nothing that it sends on a link arrives. */
        boolean mute;

        /** Its copy of the log gets nothing new. */
        boolean behind;

        /** Its appends are committed, but it is not told. */
        boolean losesReplies;

        private final int id;
        private final ImageFeed feed = new ImageFeed();
        private final List<Wire> wires = new ArrayList<>();
        private final Map<CompletableFuture<Void>, Long> awaited = new LinkedHashMap<>();
        private final List<Runnable> deferred = new ArrayList<>();
        private Supplier<Link.Listener> acceptor;
        private Runnable onLeadershipChange = () -> {};
        private int applied;
        private boolean paused;
        private boolean killed;

        Actor(int id, int applied) {
            this.id = id;
            this.applied = applied;
            feed.publish(history.get(applied));
            member = new Member(this, this, InMemoryCluster.node(id, 0));
        }

        @Override
        public CompletableFuture<Map<PartitionId, LogEnd>> ends(Map<PartitionId, Integer> asked) {
            return CompletableFuture.completedFuture(
                    logEnd == null
                            ? Map.of()
                            : asked.keySet().stream()
                                    .collect(Collectors.toMap(partition -> partition, partition -> logEnd)));
        }

        @Override
        public NodeLoad load() {
            return load;
        }

        void kill() {
            killed = true;
            List.copyOf(wires).forEach(Wire::close);
        }

        void pause() {
            paused = true;
        }

        void resume() {
            paused = false;
            deferred.forEach(this::execute);
            deferred.clear();
        }

        void catchUp() {
            if (!behind) {
                applied = history.size() - 1;
                feed.publish(history.get(applied));
                awaited.entrySet()
                        .removeIf(wait ->
                                wait.getValue() <= applied && wait.getKey().complete(null));
            }
        }

        @Override
        public long wallClockMs() {
            return clock.wallClockMs();
        }

        @Override
        public long monotonicMs() {
            return clock.monotonicMs();
        }

        @Override
        public void execute(Runnable task) {
            schedule(0, task);
        }

        @Override
        public Timer schedule(long delayMs, Runnable task) {
            return clock.schedule(delayMs, () -> {
                if (paused) {
                    deferred.add(task);
                } else if (!killed) {
                    task.run();
                }
            });
        }

        @Override
        public Scheduler loop() {
            return this;
        }

        @Override
        public void dial(String host, int port, Link.Listener listener) {
            execute(() -> {
                Actor target = actors.get(
                        port - InMemoryCluster.node(0, 0).addresses().peer().port());
                if (target == null || target.killed || target.acceptor == null) {
                    listener.closed(
                            target == null || target.killed ? Link.End.REFUSED : Link.End.BROKEN, "nobody there");
                    return;
                }
                var near = new Wire(this, listener);
                var far = new Wire(target, target.acceptor.get());
                near.other = far;
                far.other = near;
                target.execute(() -> {
                    far.listener.opened(far, new Hello("test", id, (short) 1));
                    execute(() -> listener.opened(near, new Hello("test", target.id, (short) 1)));
                });
            });
        }

        @Override
        public void accept(Supplier<Link.Listener> listeners) {
            acceptor = listeners;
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
        public <R> CompletableFuture<Committed<R>> append(Command<R> command) {
            if (controllerId != id) {
                return CompletableFuture.failedFuture(new Refusal(Errors.NOT_CONTROLLER, "not the leader"));
            }
            Committed<R> result = commit(command);
            return losesReplies
                    ? new CompletableFuture<>()
                    : whenApplied(result.index()).thenApply(applied -> result);
        }

        @Override
        public Leadership leadership() {
            return new Leadership(controllerId, controllerId == id, term);
        }

        @Override
        public void onLeadershipChange(Runnable task) {
            onLeadershipChange = task;
        }

        @Override
        public long appliedIndex() {
            return applied;
        }

        @Override
        public CompletableFuture<Void> whenApplied(long index) {
            var wait = new CompletableFuture<Void>();
            if (index <= applied) {
                wait.complete(null);
            } else {
                awaited.put(wait, index);
            }
            return wait;
        }
    }

    /** One end of a link. */
    private static final class Wire implements Link {
        private final Actor owner;
        private final Listener listener;
        private Wire other;

        Wire(Actor owner, Listener listener) {
            this.owner = owner;
            this.listener = listener;
            owner.wires.add(this);
        }

        @Override
        public void send(ByteBuf... parts) {
            ByteBuf message = Unpooled.wrappedBuffer(parts);
            byte[] bytes = ByteBufUtil.getBytes(message);
            message.release();
            if (!owner.mute && owner.wires.contains(this)) {
                other.owner.execute(() -> other.listener.received(Unpooled.wrappedBuffer(bytes)));
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            for (Wire end : List.of(this, other)) {
                if (end.owner.wires.remove(end)) {
                    end.owner.execute(() -> end.listener.closed(End.BROKEN, "closed"));
                }
            }
        }
    }
}
