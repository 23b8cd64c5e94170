package dev.headrace.bench.rig;

import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.Health;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/** A running broker or cluster that scenarios share, so that it is warmed only once. */
public final class Subject implements AutoCloseable {
    private final Contender contender;
    private final Cluster<?> cluster;
    private final @Nullable TlsListener tls;
    private final Admin admin;
    private final Deaths deaths = new Deaths();
    private int topicCount;

    static Subject start(Contender contender, Layout layout) {
        Cluster<?> cluster = contender.prepare(layout);
        return new Subject(
                contender,
                cluster,
                layout == Layout.ONE_NODE_WITH_TLS
                        ? new TlsListener(cluster.nodes().get(0))
                        : null);
    }

    /** Starts the cluster, and owns it from then on. */
    Subject(Contender contender, Cluster<?> cluster) {
        this(contender, cluster, null);
    }

    private Subject(Contender contender, Cluster<?> cluster, @Nullable TlsListener tls) {
        this.tls = tls;
        this.contender = contender;
        this.cluster = cluster;
        cluster.start();
        Health.awaitWhole(cluster);
        admin = Admin.create(clientSettings());
    }

    public Contender contender() {
        return contender;
    }

    /** The highest peak of any node. */
    public double peakResidentMb() {
        return usages().stream().mapToDouble(Usage::peakResidentMb).max().orElseThrow();
    }

    /** Of all nodes together. */
    double cpuSeconds() {
        return usages().stream().mapToDouble(Usage::cpuSeconds).sum();
    }

    List<Usage> usages() {
        return cluster.nodes().stream().map(node -> new Usage(node.pid())).toList();
    }

    Cluster<?> cluster() {
        return cluster;
    }

    /** Fails if Headrace has declared any other node dead since the last call; returns those that it has. */
    Set<Integer> requireNoDeathsBut(Set<Integer> excusedIds) {
        return deaths.requireNoneBut(excusedIds, cluster.logLines());
    }

    /** A new topic that takes records at once. Closing it deletes it. */
    public Topic createTopic(Map<String, String> settings) {
        return createTopic(settings, Workload.DEFAULT);
    }

    public Topic createTopic(Map<String, String> settings, Workload workload) {
        return createTopic(Topic.PARTITIONS, settings, workload);
    }

    Topic createTopic(int partitionCount, Map<String, String> settings) {
        return createTopic(partitionCount, settings, Workload.DEFAULT);
    }

    private Topic createTopic(int partitionCount, Map<String, String> settings, Workload workload) {
        return new Topic(this, "bench-" + topicCount++, partitionCount, settings, workload);
    }

    /** How to connect, and nothing else: every client runs with its defaults. */
    Map<String, Object> clientSettings() {
        return tls != null
                ? tls.clientSettings()
                : Map.of(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, cluster.bootstrap());
    }

    Admin admin() {
        return admin;
    }

    int controllerId() {
        return Waits.result(admin.describeMetadataQuorum().quorumInfo()).leaderId();
    }

    /** By node, and without Headrace's journal, which goes on growing for a while after the last write. */
    long[] storedBytes() {
        return sumByNode(file -> file.getName().equals("journal") ? 0 : file.length());
    }

    /** By node. */
    long[] fileCounts() {
        return sumByNode(file -> 1);
    }

    private long[] sumByNode(ToLongFunction<File> measure) {
        return cluster.nodes().stream()
                .mapToLong(node -> sum(node.dataDirectory().toFile(), measure))
                .toArray();
    }

    // With java.io.File, a file that the broker deletes meanwhile counts as empty and raises no error.
    private static long sum(File file, ToLongFunction<File> measure) {
        File[] children = file.listFiles();
        if (children == null) {
            return measure.applyAsLong(file);
        }
        long sum = 0;
        for (File child : children) {
            sum += sum(child, measure);
        }
        return sum;
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        cluster.close();
        if (tls != null) {
            tls.close();
        }
    }
}
