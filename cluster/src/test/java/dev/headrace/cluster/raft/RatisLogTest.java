package dev.headrace.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.command.AllocateProducerIds;
import dev.headrace.cluster.command.DeleteTopics;
import dev.headrace.cluster.directory.DurableFiles;
import dev.headrace.protocol.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RatisLogTest {
    @TempDir
    Path root;

    @Test
    void aRestartOnAnotherPortKeepsEverything() throws IOException {
        ClusterImage before;
        Uuid deleted;
        try (var node = RunningNode.start(root)) {
            node.create("orders");
            deleted = node.create("gone").id();
            node.topics()
                    .delete(List.of(deleted), InMemoryCluster.operatorOf(node))
                    .join();
            before = node.image();
        }

        try (var node = RunningNode.start(root)) {
            assertThat(node.log().port()).isPositive();
            assertThat(node.image().clusterId()).isEqualTo(before.clusterId());
            assertThat(node.image().topic("orders")).isEqualTo(before.topic("orders"));
            assertThat(node.image().wasDeleted(deleted)).isTrue();
        }
    }

    @Test
    void aChangeIsMarkedOnDiskThenHeardThenAnswered() throws IOException {
        try (var node = RunningNode.start(root)) {
            List<Topic> onDiskWhenHeard = new CopyOnWriteArrayList<>();
            node.subscribe((before, after) -> {
                if (after.topic("orders") != null) {
                    onDiskWhenHeard.add(stored(node).topic("orders"));
                }
            });

            Topic created = node.create("orders");

            assertThat(onDiskWhenHeard).containsExactly(created);
        }
    }

    @Test
    void theLogAndItsDirectoryAreSyncedBeforeAChangeIsHeard(@TempDir Path scratch) throws IOException {
        Path events = scratch.resolve("syncs.jfr");
        RunningNode.start(root).close();
        try (var recording = recordSyncs();
                var node = RunningNode.start(root)) {
            // A sync of a file of its own puts the listener on the same timeline.
            Path marker = Files.createFile(scratch.resolve("heard"));
            node.subscribe((before, after) -> {
                if (after.topic("orders") != null) {
                    assertThatCode(() -> DurableFiles.sync(marker)).doesNotThrowAnyException();
                }
            });
            node.create("orders");
            recording.dump(events);
        }

        assertThat(RecordingFile.readAllEvents(events).stream()
                        .filter(event -> event.getString("path") != null)
                        .sorted(Comparator.comparing(RecordedEvent::getEndTime))
                        .map(event ->
                                Path.of(event.getString("path")).getFileName().toString())
                        .map(name -> name.replaceAll("_\\d+", "")))
                .containsSubsequence("current", "log_inprogress", "log_inprogress", "heard");
    }

    private static Recording recordSyncs() {
        var recording = new Recording();
        recording.enable("jdk.FileForce").withoutThreshold();
        recording.start();
        return recording;
    }

    @Test
    void refusalsAndAFailingListenerLeaveItWorking() throws IOException {
        try (var node = RunningNode.start(root)) {
            var huge = new DeleteTopics(Collections.nCopies(70_000, Uuid.randomUuid()));
            assertThatThrownBy(() -> node.submit(huge).join())
                    .cause()
                    .isInstanceOf(Refusal.class)
                    .hasMessageContaining("split it up");

            try (var subscription = node.subscribe((before, after) -> {
                if (before.isFormed()) {
                    throw new IllegalStateException("a listener's bug");
                }
            })) {
                assertThatThrownBy(() -> node.create("first")).hasRootCauseMessage("a listener's bug");
            }

            assertThat(node.create("second")).isNotNull();
            assertThat(node.image().topic("first")).isNotNull();
            assertThat(node.log().failure()).isNull();
        }
    }

    @Test
    void commandsBeyondTheLimitAreRefusedWhileTheOthersWait() throws IOException {
        try (var node = RunningNode.start(root)) {
            var heard = new CompletableFuture<Void>();
            var proceed = new CompletableFuture<Void>();
            node.subscribe((before, after) -> {
                if (before.isFormed()) {
                    heard.complete(null);
                    proceed.join();
                }
            });
            List<CompletableFuture<Long>> replies = new ArrayList<>(List.of(node.submit(new AllocateProducerIds(1))));
            heard.join();
            IntStream.range(0, Proposals.MAX_WAITING)
                    .forEach(i -> replies.add(node.submit(new AllocateProducerIds(1))));

            CompletableFuture<Long> excess = node.submit(new AllocateProducerIds(1));
            proceed.complete(null);

            assertThatThrownBy(excess::join)
                    .cause()
                    .isInstanceOf(Refusal.class)
                    .hasMessageContaining("already waiting");
            assertThat(replies.stream().map(CompletableFuture::join)).doesNotHaveDuplicates();
        }
    }

    @Test
    void snapshotsLetOldSegmentsGo() throws IOException {
        RunningNode.start(root).close();
        long nextProducerId;
        try (var node = RunningNode.start(root)) {
            node.create("orders");
            for (int round = 0; round <= RatisSettings.ENTRIES_PER_SNAPSHOT / 256; round++) {
                IntStream.range(0, 256)
                        .mapToObj(i -> node.submit(new AllocateProducerIds(1)))
                        .toList()
                        .forEach(CompletableFuture::join);
            }
            Path segments = RaftLayout.of(node.directory()).segments();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> SegmentFile.listIn(segments).get(0).firstIndex() > 0);
            nextProducerId = node.image().nextProducerId();
        }
        try (var node = RunningNode.start(root)) {
            assertThat(node.image().nextProducerId()).isEqualTo(nextProducerId);
            assertThat(node.image().topic("orders")).isNotNull();
            assertThat(RaftLayout.list(RaftLayout.of(node.directory()).snapshots()))
                    .hasSize(2);
        }
    }

    @Test
    void aChangeThatCannotBeMadeDurableIsNeverShownAndStopsAllLaterOnes() throws IOException {
        try (var node = RunningNode.start(root)) {
            Path segments = RaftLayout.of(node.directory()).segments();
            Files.move(segments, segments.resolveSibling("elsewhere"));

            assertThatThrownBy(() -> node.create("orders"))
                    .isInstanceOf(Refusal.class)
                    .hasMessageContaining("check the disk");

            assertThat(node.image().topic("orders")).isNull();
            assertThat(node.log().failure()).contains("could not be written");
            assertThatThrownBy(() -> node.create("later"))
                    .isInstanceOf(Refusal.class)
                    .hasMessageContaining("check the disk");
        }
    }

    @Test
    void aBusyPortGivesOneLine() throws IOException {
        RunningNode.start(root).close();
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> RunningNode.open(root, taken.getLocalPort()))
                    .isInstanceOf(IOException.class)
                    .hasMessageContainingAll("127.0.0.1:" + taken.getLocalPort(), "--raft-port")
                    .hasMessageNotContaining("\n");
        }
    }

    private static ClusterImage stored(RunningNode node) {
        try {
            return StoredMetadata.read(node.directory()).image();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
