package dev.headrace.replication;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.NoPeers;
import dev.headrace.storage.JournaledStore;
import dev.headrace.storage.SimulatedDisk;
import dev.headrace.storage.StoreOptions;
import dev.headrace.storage.StoreThreads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** The production replicas and storage of a cluster of one, on a simulated disk that moves when the test says so. */
public final class LoneNode implements AutoCloseable {
    public static final Path DIRECTORY = Path.of("/records");

    public final InMemoryCluster cluster = new InMemoryCluster();
    public final SimulatedDisk disk = new SimulatedDisk(1);
    public final List<String> storageFailures = new ArrayList<>();
    public final FakeScheduler writer = new FakeScheduler();
    private final FakeScheduler syncer = new FakeScheduler();
    public StoreOptions options = StoreOptions.DEFAULTS.withJournalBytes(1 << 20);
    public JournaledStore store;
    public Replicas replicas;
    private Cluster.Subscription subscription;

    public LoneNode() {
        start();
    }

    public void start() {
        var threads = new StoreThreads(writer, syncer, syncer, syncer, () -> 0);
        try {
            store = JournaledStore.open(disk, DIRECTORY, options, threads, new Random(1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        replicas = new Replicas(cluster, store, new NoPeers(writer), syncer, storageFailures::add);
        subscription = cluster.subscribe(replicas);
        sync();
    }

    public PartitionLeader create(String topic, Map<String, String> settings) {
        cluster.createTopic(topic, 1, settings);
        return leader(topic);
    }

    public PartitionLeader leader(String topic) {
        return replicas.leader(cluster.image().topic(topic).partitionId(0));
    }

    /** Lets the store write to the page cache, but not sync. */
    public void write() {
        replicas.submit();
        writer.runDue();
    }

    /** Lets the store finish all its work. */
    public void sync() {
        replicas.submit();
        boolean busy = true;
        while (busy) {
            busy = writer.runOne() || syncer.runOne();
        }
    }

    /** Follow with {@link #start}. */
    public void losePower() {
        disk.cutPowerLosingEverythingUnsynced();
        close();
        disk.restart();
        storageFailures.clear();
        cluster.restart(1);
    }

    @Override
    public void close() {
        subscription.close();
        replicas.stop();
        var closed = store.closeAsync();
        sync();
        closed.join();
    }
}
