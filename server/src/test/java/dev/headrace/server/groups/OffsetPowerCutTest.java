package dev.headrace.server.groups;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.NoPeers;
import dev.headrace.replication.Replicas;
import dev.headrace.storage.JournaledStore;
import dev.headrace.storage.SeededThreads;
import dev.headrace.storage.SimulatedDisk;
import dev.headrace.storage.StoreOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/**
 * Commits offsets through the real coordinator, partition leaders and store, on a disk that drops, tears and reorders
 * what was not synced, and cuts the power at random points, also of rolling, compaction and recovery.
 */
class OffsetPowerCutTest {
    private static final int SEEDS = 30;
    private static final int CUTS_PER_SEED = 8;
    private static final int GROUPS = 5;
    private static final List<Integer> PARTITIONS = List.of(0, 1, 2);
    private static final short VERSION = 9;
    private static final Logger STORAGE_LOG = (Logger) LoggerFactory.getLogger("dev.headrace.storage");
    private static final StoreOptions OPTIONS =
            StoreOptions.DEFAULTS.withJournalBytes(128 << 10).withCleanupIntervalMs(100);

    private long acknowledgedCommits;
    private long lostUnacknowledgedCommits;
    private long compactions;

    /** The store reports each cut as a failed disk, hundreds of times over. */
    @BeforeEach
    void silenceStorage() {
        STORAGE_LOG.setLevel(Level.OFF);
    }

    @AfterEach
    void restoreStorageLog() {
        STORAGE_LOG.setLevel(null);
    }

    @Test
    void noAcknowledgedCommitIsLostAndNoCommitIsHalfStored() {
        Long only = Long.getLong("seed");
        for (long seed : (only == null ? LongStream.range(0, SEEDS) : LongStream.of(only)).toArray()) {
            try {
                new Run(seed).play();
            } catch (AssertionError | IOException | RuntimeException e) {
                throw new AssertionError("Replay: mvn -pl server -am test -Dtest=OffsetPowerCutTest -Dseed=" + seed, e);
            }
        }
        if (only == null) {
            assertThat(acknowledgedCommits).isPositive();
            assertThat(lostUnacknowledgedCommits).as("cuts that hit a write").isPositive();
            assertThat(compactions).isPositive();
        }
    }

    /** A group that commits one rising number to all its partitions at once. */
    private static final class Committer {
        final String groupId;
        long sent = -1;

        /** The highest offset that the coordinator acknowledged, or showed to a reader. */
        long promised = -1;

        Committer(int index) {
            groupId = "group-" + index;
        }
    }

    private final class Run {
        final Random random;
        final SimulatedDisk disk;
        final FakeScheduler clock = new FakeScheduler();
        final SeededThreads threads;
        final InMemoryCluster cluster = new InMemoryCluster(1, Map.of("offsets.topic.num.partitions", "2"));
        final List<Committer> committers =
                IntStream.range(0, GROUPS).mapToObj(Committer::new).toList();
        final List<CompletableFuture<?>> requests = new ArrayList<>();

        Run(long seed) {
            random = new Random(seed);
            disk = new SimulatedDisk(random.nextLong());
            threads = new SeededThreads(random.nextLong(), clock);
            cluster.createTopic("orders", PARTITIONS.size());
            cluster.alterTopic(Topic.OFFSETS, Map.of("segment.ms", "200", "min.cleanable.dirty.ratio", "0.01"));
        }

        void play() throws IOException {
            for (int cut = 0; cut <= CUTS_PER_SEED; cut++) {
                JournaledStore store = recover();
                cluster.restart(1);
                var replicas = new Replicas(cluster, store, new NoPeers(clock), clock, failure -> {});
                var groups = new Groups(replicas, clock, clock, clock);
                try (Cluster.Subscription first = cluster.subscribe(replicas);
                        Cluster.Subscription second = cluster.subscribe(groups)) {
                    settle();
                    committers.forEach(committer -> verify(committer, groups.coordinator()));
                    disk.killAtChange(1 + random.nextInt(300));
                    while (!disk.isDown()) {
                        step(groups.coordinator());
                    }
                }
                disk.cutPower();
                compactions += store.counters().compactions();
                var stopped = List.of(groups.stop(), store.closeAsync());
                replicas.stop();
                settle();
                assertThat(stopped).allMatch(CompletableFuture::isDone);
                assertThat(requests).allMatch(CompletableFuture::isDone);
                requests.forEach(CompletableFuture::join);
                requests.clear();
            }
        }

        /** Sometimes the power goes again during recovery. */
        JournaledStore recover() throws IOException {
            while (true) {
                disk.restart();
                boolean doomed = random.nextInt(4) == 0;
                if (doomed) {
                    disk.killAtChange(1 + random.nextInt(10));
                }
                try {
                    JournaledStore store =
                            JournaledStore.open(disk, Path.of("/data/logs"), OPTIONS, threads.threads(), random);
                    if (!doomed) {
                        return store;
                    }
                    disk.cutPower();
                    var closed = store.closeAsync();
                    settle();
                    assertThat(closed).isDone();
                } catch (IOException e) {
                    if (!disk.isDown()) {
                        throw e;
                    }
                    disk.cutPower();
                }
            }
        }

        void step(GroupCoordinator coordinator) {
            Committer committer = committers.get(random.nextInt(GROUPS));
            int dice = random.nextInt(20);
            if (dice < 4) {
                commit(committer, coordinator);
            } else if (dice < 5) {
                requests.add(fetch(committer, coordinator).thenAccept(reply -> {
                    if (reply.errorCode() == 0) {
                        committer.promised = Math.max(committer.promised, offsetIn(reply));
                    }
                }));
            } else if (dice < 6) {
                clock.advanceMs(random.nextInt(100));
            } else if (dice < 13) {
                clock.runOne();
            } else {
                threads.runOne();
            }
        }

        void commit(Committer committer, GroupCoordinator coordinator) {
            long offset = ++committer.sent;
            var topic = new OffsetCommitRequestTopic().setName("orders");
            for (int partition : PARTITIONS) {
                topic.partitions()
                        .add(new OffsetCommitRequestPartition()
                                .setPartitionIndex(partition)
                                .setCommittedOffset(offset)
                                .setCommittedMetadata("x".repeat(random.nextInt(600))));
            }
            var request =
                    new OffsetCommitRequestData().setGroupId(committer.groupId).setTopics(List.of(topic));
            requests.add(coordinator.commitOffsets(request, VERSION).thenAccept(reply -> {
                if (reply.topics().get(0).partitions().get(0).errorCode() == 0) {
                    committer.promised = Math.max(committer.promised, offset);
                    acknowledgedCommits++;
                }
            }));
        }

        void verify(Committer committer, GroupCoordinator coordinator) {
            var reply = fetch(committer, coordinator);
            settle();
            assertThat(reply).isDone();
            assertThat(reply.join().errorCode()).isZero();
            long offset = offsetIn(reply.join());
            assertThat(offset).as(committer.groupId).isBetween(committer.promised, committer.sent);
            lostUnacknowledgedCommits += committer.sent - offset;
            committer.promised = offset;
        }

        void settle() {
            boolean busy = true;
            while (busy) {
                busy = clock.runOne() || threads.runOne();
            }
        }
    }

    private static CompletableFuture<OffsetFetchResponseGroup> fetch(
            Committer committer, GroupCoordinator coordinator) {
        var topic = new OffsetFetchRequestTopics().setName("orders").setPartitionIndexes(PARTITIONS);
        return coordinator.fetchOffsets(
                new OffsetFetchRequestGroup().setGroupId(committer.groupId).setTopics(List.of(topic)), false, VERSION);
    }

    private static long offsetIn(OffsetFetchResponseGroup reply) {
        List<Long> offsets = reply.topics().get(0).partitions().stream()
                .map(OffsetFetchResponsePartitions::committedOffset)
                .distinct()
                .toList();
        assertThat(offsets).as("the partitions of one commit").hasSize(1);
        return offsets.get(0);
    }
}
