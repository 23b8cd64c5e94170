package dev.headrace.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.command.AdmitNode;
import dev.headrace.cluster.command.AllocateProducerIds;
import dev.headrace.cluster.command.ForgetNodes;
import dev.headrace.cluster.command.MarkDead;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.command.RegisterNode;
import dev.headrace.cluster.command.RemoveNodes;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.forming.Founding;
import dev.headrace.cluster.forming.Ticket;
import dev.headrace.protocol.TestPorts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.awaitility.core.ConditionFactory;

/** Metadata logs on real files and sockets, with the test in the part of the nodes and their controller. */
final class RealGroup implements AutoCloseable {
    private final Path root;
    private final Founding founding;
    private final Map<Integer, Integer> ports = new TreeMap<>();
    private final Map<Integer, RunningNode> running = new ConcurrentSkipListMap<>();

    /** Starts node 1. */
    RealGroup(Path root) throws IOException {
        this.root = root;
        ports.put(1, TestPorts.reserve());
        try (var directory = DataDirectory.open(path(1))) {
            Uuid id = directory.identity().directoryId();
            founding = RunningNode.founding(List.of(RunningNode.founder(1, id, ports.get(1))));
            directory.found(founding);
        }
        start(1);
        log(1).whenFormed().join();
        register(1);
    }

    static ConditionFactory patiently() {
        return await().pollInSameThread().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofSeconds(90));
    }

    RatisLog log(int id) {
        return running.get(id).log();
    }

    RaftLayout layout(int id) {
        return RaftLayout.of(running.get(id).directory());
    }

    Uuid directoryId(int id) {
        return running.get(id).directory().identity().directoryId();
    }

    int port(int id) {
        return ports.get(id);
    }

    int leader() {
        return patiently()
                .until(
                        () -> running.keySet().stream()
                                .filter(id -> log(id).leadership().leading())
                                .findAny()
                                .orElse(null),
                        Objects::nonNull);
    }

    /** Gives an empty directory its place, and does not start it. */
    int admit(int port) throws IOException {
        int id = ports.size() + 1;
        ports.put(id, port);
        try (var directory = DataDirectory.open(path(id))) {
            Uuid directoryId = directory.identity().directoryId();
            decide(image -> new AdmitNode(directoryId, null, addresses(id), FormatLevels.SUPPORTED));
            directory.admit(
                    founding, new Ticket(id, List.copyOf(log(leader()).image().nodes()), List.of()));
        }
        return id;
    }

    /** The newcomers listen, and may be promoted from now on. */
    void join(int count) throws IOException {
        List<Integer> ids = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            ids.add(admit(TestPorts.reserve()));
            start(ids.get(i));
        }
        for (int id : ids) {
            patiently().until(() -> log(id).whenFormed().isDone());
        }
        ids.forEach(this::register);
    }

    void register(int id) {
        decide(image -> {
            ClusterNode known = image.node(id);
            var node = new ClusterNode(id, 0, known.directoryId(), null, addresses(id), FormatLevels.SUPPORTED);
            return new RegisterNode(node.startedAt(known.epoch() + 1, known.epoch()), true);
        });
    }

    void markDead(int id) {
        decide(image -> new MarkDead(id, image.node(id).epoch()));
    }

    void forget(int id) {
        markDead(id);
        decide(image -> new ForgetNodes(
                image.node(id) == null ? List.of() : List.of(NodeEpoch.of(image.node(id))), 0, true, true));
    }

    void remove(Integer... ids) {
        decide(image -> new RemoveNodes(List.of(ids), 1));
    }

    /** Commits the command, whoever leads meanwhile. */
    void decide(Function<ClusterImage, Command<Outcome>> decision) {
        patiently().ignoreExceptions().untilAsserted(() -> {
            RatisLog log = log(leader());
            assertThat(log.append(decision.apply(log.image())).join().reply()).isEqualTo(Outcome.DONE);
        });
    }

    /** Commits a change, and waits until these nodes have it. */
    void awaitChangeOn(Set<Integer> ids) {
        long index = patiently()
                .ignoreExceptions()
                .until(
                        () -> log(leader())
                                .append(new AllocateProducerIds(1))
                                .join()
                                .index(),
                        Objects::nonNull);
        for (int id : ids) {
            patiently().alias("node " + id).until(() -> log(id).appliedIndex() >= index);
        }
    }

    /** Waits until all the running members agree on this many voters and listeners, and act the part. */
    Set<Integer> awaitSeats(int voters, int listeners) {
        patiently().untilAsserted(() -> {
            RatisLog leader = log(leader());
            assertThat(leader.voters())
                    .hasSize(voters)
                    .noneMatch(id -> leader.image().standing(id).isBeingEmptied());
            assertThat(leader.status().members()).hasSize(voters + listeners);
            for (QuorumStatus.Peer member : leader.status().members()) {
                if (running.containsKey(member.nodeId())) {
                    RatisLog log = log(member.nodeId());
                    assertThat(log.failure()).isNull();
                    assertThat(log.voters()).isEqualTo(leader.voters());
                    assertThat(log.status().role() != QuorumStatus.Role.LISTENER)
                            .isEqualTo(member.votes());
                }
            }
        });
        return log(leader()).voters();
    }

    Set<Integer> running() {
        return Set.copyOf(running.keySet());
    }

    void start(int id) throws IOException {
        running.put(id, RunningNode.open(path(id), ports.get(id)));
    }

    /** The node is stopped, and nobody is told. */
    void move(int id) {
        ports.put(id, TestPorts.reserve());
    }

    /** What a starting node does over the peer port. */
    void announce(int id) {
        Uuid directoryId = running.get(id).directory().identity().directoryId();
        running.values()
                .forEach(node -> node.log().locate(directoryId, addresses(id).raft()));
    }

    /** All at once. */
    void stop(Set<Integer> ids) {
        ids.stream()
                .map(running::remove)
                .map(node -> CompletableFuture.runAsync(
                        () -> {
                            try {
                                node.close();
                            } catch (IOException e) {
                                throw new UncheckedIOException(e);
                            }
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Override
    public void close() {
        stop(running());
    }

    private NodeAddresses addresses(int id) {
        var address = new Endpoint("127.0.0.1", ports.get(id));
        return NodeAddresses.of(address, address, address);
    }

    Path path(int id) {
        return root.resolve("node-" + id);
    }
}
