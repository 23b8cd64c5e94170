package dev.headrace.bench.rig;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.harness.Processes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.Node;

/** A cluster with very many partitions, each of which holds a record. It ends with a node dead, so stop it after. */
public final class IdleCluster implements AutoCloseable {
    private static final Duration MAX_FILL_TIME = Duration.ofMinutes(8);
    private static final Duration POLL = Duration.ofMillis(100);
    /** Not a multiple of the number of nodes, so that the probes do not all have one leader. */
    private static final int PROBE_STRIDE = 100;

    /** Of the node that uses the most of each. */
    public record Rest(double percentOfCore, double residentMb, long openFiles) {}

    /**
     * Both are from the kill.
     *
     * @param seconds until the probes are acknowledged and the other nodes name a live leader for every partition
     * @param allWrittenSeconds until every partition has acknowledged a further record
     */
    public record Recovery(double seconds, double allWrittenSeconds) {}

    private final Subject subject;
    private final Scale scale;
    private final Senders senders;
    private final List<Topic> topics = new ArrayList<>();

    public IdleCluster(Subject subject, Scale scale) {
        this.subject = subject;
        this.scale = scale;
        senders = new Senders(subject, Workload.DEFAULT);
    }

    /** Creates the topics one after the other, and writes to each partition. Fails if that takes too long. */
    public void fill() {
        long startNanos = System.nanoTime();
        while (topics.size() < scale.idleTopics()) {
            if (System.nanoTime() - startNanos > MAX_FILL_TIME.toNanos()) {
                throw new IllegalStateException("The limit of " + MAX_FILL_TIME.toMinutes() + " minutes had passed");
            }
            Topic topic = subject.createTopic(scale.widePartitions(), Map.of());
            topic.sendToEvery(1, senders);
            senders.awaitAcks();
            topics.add(topic);
        }
        Health.awaitWhole(subject.cluster(), Waits.LIMIT);
    }

    /** How far {@link #fill} came. */
    public int filledPartitions() {
        return topics.size() * scale.widePartitions();
    }

    /** Leaves the cluster alone for a while, and then watches it for as long. */
    public Rest rest(Rig rig) {
        Duration time = scale.idleTime().multipliedBy(scale.idleTopics());
        rig.settle();
        Processes.sleep(time);
        List<Usage> nodes = subject.usages();
        double[] cpuBefore = nodes.stream().mapToDouble(Usage::cpuSeconds).toArray();
        long startNanos = System.nanoTime();
        Processes.sleep(time);
        double cpuSeconds = IntStream.range(0, cpuBefore.length)
                .mapToDouble(node -> nodes.get(node).cpuSeconds() - cpuBefore[node])
                .max()
                .orElseThrow();
        return new Rest(
                100 * cpuSeconds / ((System.nanoTime() - startNanos) / 1e9),
                nodes.stream().mapToDouble(Usage::residentMb).max().orElseThrow(),
                nodes.stream().mapToLong(Usage::openFiles).max().orElseThrow());
    }

    /** Kills the controller, which also leads its share of the partitions. */
    public Recovery killController() {
        // Also refreshes the producer's metadata and connections.
        writeToEvery(PROBE_STRIDE);
        subject.requireNoDeathsBut(Set.of());
        int controllerId = subject.controllerId();
        Node victim = Waits.result(subject.admin().describeCluster().nodes()).stream()
                .filter(node -> node.id() == controllerId)
                .findAny()
                .orElseThrow();

        long startNanos = System.nanoTime();
        subject.cluster().processOf(victim).kill();
        writeToEvery(PROBE_STRIDE);
        for (Broker node : subject.cluster().nodes()) {
            if (node.address().getPort() != victim.port()) {
                Waits.until(node + " to name new leaders", POLL, () -> namesLiveLeaders(node, controllerId));
            }
        }
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        writeToEvery(1);
        var recovery = new Recovery(seconds, (System.nanoTime() - startNanos) / 1e9);
        subject.requireNoDeathsBut(Set.of(controllerId));
        return recovery;
    }

    public void readBack() {
        topics.forEach(Topic::readBack);
    }

    private void writeToEvery(int stride) {
        topics.forEach(topic -> topic.sendToEvery(stride, senders));
        senders.awaitAcks();
    }

    private static boolean namesLiveLeaders(Broker node, int deadId) {
        return Health.viewOf(node).topics().stream()
                .flatMap(topic -> topic.partitions().stream())
                .allMatch(partition -> partition.leaderId() >= 0 && partition.leaderId() != deadId);
    }

    @Override
    public void close() {
        senders.close();
    }
}
