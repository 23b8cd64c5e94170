package dev.headrace.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.command.AllocateProducerIds;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.forming.Founding;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.TestPorts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three voters on real files and sockets. */
class QuorumTest {
    @TempDir
    Path root;

    private final Map<Integer, Integer> ports = new TreeMap<>();
    private final Map<Integer, RunningNode> running = new ConcurrentSkipListMap<>();

    @BeforeEach
    void form() throws IOException {
        List<ClusterNode> founders = new ArrayList<>();
        for (int id = 1; id <= 3; id++) {
            ports.put(id, TestPorts.reserve());
            try (var directory = DataDirectory.open(path(id))) {
                founders.add(RunningNode.founder(id, directory.identity().directoryId(), ports.get(id)));
            }
        }
        Founding founding = RunningNode.founding(founders);
        for (int id = 1; id <= 3; id++) {
            try (var directory = DataDirectory.open(path(id))) {
                directory.found(founding);
            }
            start(id);
        }
        patiently()
                .until(() ->
                        running.values().stream().allMatch(node -> node.image().isFormed()));
    }

    @AfterEach
    void stopAll() throws IOException {
        for (int id : List.copyOf(running.keySet())) {
            stop(id);
        }
    }

    @Test
    void leadershipIsHandedOverAndLostWithTheMajority() throws IOException {
        RunningNode first = leader();
        patiently().until(() -> {
            first.log().handOver();
            return !first.log().leadership().leading();
        });
        RunningNode second = leader();
        assertThat(second.log().leadership().term()).isGreaterThan(1);

        List<Integer> others = running.keySet().stream()
                .filter(id -> id != second.localNodeId())
                .toList();
        for (int id : others) {
            stop(id);
        }
        assertThatThrownBy(() -> second.submit(new AllocateProducerIds(1)).join())
                .cause()
                .isInstanceOfSatisfying(
                        Refusal.class, refusal -> assertThat(refusal.error()).isEqualTo(Errors.NOT_CONTROLLER));
        assertThat(second.image().nextProducerId()).isZero();

        start(others.get(0));
        allocate(1);
        assertThat(second.log().failure()).isNull();
    }

    @Test
    void aLeaderThatIsHeldUpPassesItsLeadershipOn() {
        RunningNode stalled = leader();
        var mayGoOn = new CompletableFuture<Void>();
        // A listener runs on the thread that syncs the applied mark, so this stands for a disk that does not answer.
        stalled.log().subscribe((before, after) -> {
            if (after.nextProducerId() > 0) {
                mayGoOn.join();
            }
        });
        try {
            patiently().until(() -> {
                var unused = stalled.submit(new AllocateProducerIds(1));
                return !stalled.log().leadership().leading();
            });
            allocate(1);
        } finally {
            mayGoOn.complete(null);
        }
    }

    @Test
    void aVoterThatMissedThePurgedLogInstallsASnapshotAndRestartsFromIt() throws IOException {
        int absent = leader().localNodeId() % 3 + 1;
        stop(absent);
        // A restart closes the open segment, and only closed ones are purged.
        int restarted = absent % 3 + 1;
        allocate(10);
        leader().log().handOver();
        stop(restarted);
        start(restarted);
        patiently().until(() -> {
            allocate(512);
            return running.keySet().stream().allMatch(this::hasPurged);
        });
        long nextProducerId = leader().image().nextProducerId();

        start(absent);
        patiently().until(() -> running.get(absent).image().nextProducerId() >= nextProducerId);
        assertThat(RaftLayout.of(running.get(absent).directory()).received()).isNotEmptyDirectory();
        allocate(1);
        assertThat(StoredMetadata.read(stopAndInspect(absent)).image().nextProducerId())
                .isGreaterThanOrEqualTo(nextProducerId);

        start(absent);
        allocate(1);
        long latest = leader().image().nextProducerId();
        patiently().until(() -> running.get(absent).image().nextProducerId() >= latest);
    }

    private DataDirectory stopAndInspect(int id) throws IOException {
        DataDirectory directory = running.get(id).directory();
        stop(id);
        return directory;
    }

    private boolean hasPurged(int id) {
        try {
            Path segments = RaftLayout.of(running.get(id).directory()).segments();
            return SegmentFile.listIn(segments).get(0).firstIndex() > 10;
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    /** Commits at least this many commands, whoever leads meanwhile. */
    private void allocate(int count) {
        patiently().ignoreExceptions().until(() -> {
            RunningNode leader = leader();
            IntStream.range(0, count)
                    .mapToObj(i -> leader.submit(new AllocateProducerIds(1)))
                    .toList()
                    .forEach(CompletableFuture::join);
            return true;
        });
    }

    private RunningNode leader() {
        return patiently()
                .until(
                        () -> running.values().stream()
                                .filter(node -> node.log().leadership().leading())
                                .findAny()
                                .orElse(null),
                        Objects::nonNull);
    }

    private static ConditionFactory patiently() {
        return await().pollInSameThread().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofMinutes(3));
    }

    private void start(int id) throws IOException {
        running.put(id, RunningNode.open(path(id), ports.get(id)));
    }

    private void stop(int id) throws IOException {
        running.remove(id).close();
    }

    private Path path(int id) {
        return root.resolve("node-" + id);
    }
}
