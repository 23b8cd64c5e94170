package dev.headrace.replication;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.command.MarkDead;
import dev.headrace.cluster.command.MarkReturned;
import dev.headrace.cluster.command.MoveReplicas;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.PartitionId;
import dev.headrace.storage.JournaledStore;
import dev.headrace.storage.Log;
import dev.headrace.storage.LogSlice;
import dev.headrace.storage.LogStore;
import dev.headrace.storage.ReadRange;
import dev.headrace.storage.SimulatedDisk;
import dev.headrace.storage.StoreOptions;
import dev.headrace.storage.StoreThreads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** Three nodes' production replicas and storage, with one partition. The test plays the controller. */
public final class Trio implements AutoCloseable {
    static final long LAG_MS = 1_000;

    public final InMemoryCluster cluster = new InMemoryCluster(3, Map.of("replica.lag.time.max.ms", "" + LAG_MS));
    public final FakeScheduler loop = new FakeScheduler();
    final Wires wires = new Wires(loop, this::nodeAt);
    final PartitionId partition;
    private final List<Node> nodes = List.of(new Node(1), new Node(2), new Node(3));

    Trio(Map<String, String> topicSettings) {
        this(topicSettings, false);
    }

    /** Each node is in a rack of its own. */
    public static Trio inRacks() {
        return new Trio(Map.of(), true);
    }

    private Trio(Map<String, String> topicSettings, boolean inRacks) {
        if (inRacks) {
            nodes.forEach(node -> cluster.restartInRack(node.id, "rack-" + node.id));
        }
        partition = cluster.createTopic("orders", 1, topicSettings).partitionId(0);
        nodes.forEach(Node::start);
        run();
    }

    private int nodeAt(String host, int port) {
        return cluster.image().nodes().stream()
                .filter(node -> node.addresses().peer().equals(new Endpoint(host, port)))
                .mapToInt(ClusterNode::id)
                .findFirst()
                .orElseThrow();
    }

    PartitionState state() {
        return cluster.image().partition(partition);
    }

    /** The replicas in the order of preference, so the first leads at the start. */
    public Node replica(int rank) {
        return nodes.get(state().replicas().get(rank) - 1);
    }

    void askToMoveTo(Node... replicas) {
        List<Integer> target = Stream.of(replicas).map(node -> node.id).toList();
        var move = new MoveReplicas.Move(partition, MoveReplicas.Move.ANY_EPOCH, target, target.size(), false);
        var unused = cluster.submit(new MoveReplicas(List.of(move)));
    }

    public void run() {
        nodes.forEach(node -> node.replicas.submit());
        boolean busy = true;
        while (busy) {
            busy = loop.runOne() || nodes.stream().anyMatch(node -> !node.stalled && node.syncer.runOne());
        }
    }

    public void advanceMs(long durationMs) {
        run();
        for (long passed = 0; passed < durationMs; passed += Ticker.TICK_MS) {
            loop.advanceMs(Ticker.TICK_MS);
            run();
        }
    }

    @Override
    public void close() {
        nodes.forEach(Node::stop);
    }

    public final class Node implements Cluster {
        public final int id;
        final SimulatedDisk disk;
        final FakeScheduler syncer = new FakeScheduler();
        final List<String> failures = new ArrayList<>();
        public boolean stalled;
        boolean cannotOpenLogs;
        public Replicas replicas;
        public JournaledStore store;
        private Subscription subscription;
        private final List<ClusterImage> unseen = new ArrayList<>();

        Node(int id) {
            this.id = id;
            this.disk = new SimulatedDisk(id);
        }

        void start() {
            var options = StoreOptions.DEFAULTS.withJournalBytes(1 << 20).withCleanupIntervalMs(100);
            try {
                store = JournaledStore.open(
                        disk,
                        LoneNode.DIRECTORY,
                        options,
                        new StoreThreads(loop, syncer, syncer, syncer, () -> 0),
                        new Random(id));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            replicas = new Replicas(this, unreliable(store), wires.of(id), loop, failures::add);
            subscription = cluster.subscribe(replicas);
        }

        private LogStore unreliable(LogStore real) {
            return (LogStore) Proxy.newProxyInstance(
                    LogStore.class.getClassLoader(), new Class<?>[] {LogStore.class}, (proxy, method, arguments) -> {
                        if (cannotOpenLogs && method.getName().equals("open")) {
                            throw new IllegalStateException("no more logs");
                        }
                        return method.invoke(real, arguments);
                    });
        }

        /** After {@link #stop}. */
        void restart() {
            cluster.restart(id);
            start();
            run();
        }

        /** Whether its store has a log of the partition. */
        boolean hasFiles() {
            return store.logIds().contains(partition);
        }

        /** Changes of the metadata wait for {@link #seeEachChange} or {@link #skipToTheLatest}. */
        void fallBehind() {
            subscription.close();
            subscription = cluster.subscribe((before, after) -> unseen.add(after));
        }

        void seeEachChange() {
            unseen.forEach(image -> replicas.changed(replicas.image(), image));
            unseen.clear();
            subscription.close();
            subscription = cluster.subscribe((before, after) -> replicas.changed(replicas.image(), after));
        }

        void skipToTheLatest() {
            unseen.clear();
            seeEachChange();
        }

        void stop() {
            stalled = false;
            subscription.close();
            replicas.stop();
            var closed = store.closeAsync();
            run();
            closed.join();
        }

        /** Ends the process, if its disk has not already. {@link #restart} may follow. */
        void kill() {
            disk.kill();
            stalled = false;
            subscription.close();
            replicas.stop();
            var unused = store.closeAsync();
            run();
            disk.restart();
        }

        public void markDead() {
            var unused = submit(new MarkDead(id, image().node(id).epoch()));
        }

        void markReturned() {
            var unused = submit(new MarkReturned(id, image().node(id).epoch()));
        }

        /** From now on this node sees no change of the metadata. */
        void loseTouch() {
            subscription.close();
        }

        public PartitionLeader leader() {
            return replicas.leader(partition);
        }

        public Log log() {
            return store.open(
                    partition,
                    PartitionPolicy.of(image().topic("orders"), image()).log());
        }

        List<String> values() throws IOException {
            List<String> values = new ArrayList<>();
            Log log = log();
            for (long offset = log.startOffset(); offset < log.writtenOffset(); ) {
                try (LogSlice slice = log.read(new ReadRange(offset, log.writtenOffset(), 1 << 20, true))) {
                    ByteBuffer bytes = ByteBuffer.allocate(slice.sizeBytes());
                    slice.copyTo(bytes);
                    MemoryRecords.readableRecords(bytes.flip())
                            .records()
                            .forEach(record -> values.add(
                                    record.hasValue()
                                            ? StandardCharsets.UTF_8
                                                    .decode(record.value())
                                                    .toString()
                                            : null));
                    offset = slice.endOffset();
                }
            }
            return values;
        }

        @Override
        public int localNodeId() {
            return id;
        }

        @Override
        public ClusterImage image() {
            return cluster.image();
        }

        @Override
        public Subscription subscribe(Listener listener) {
            return cluster.subscribe(listener);
        }

        @Override
        public <R> CompletableFuture<R> submit(Command<R> command) {
            return cluster.submit(command);
        }
    }
}
