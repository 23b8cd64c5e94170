package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.harness.Certificates;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.Footprint;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.load.Anomalies;
import dev.headrace.systemtests.load.GroupHistory;
import dev.headrace.systemtests.load.History;
import dev.headrace.systemtests.load.Reader;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What {@code --everything} adds to a run's nodes and clients. */
final class Everything implements AutoCloseable {
    private final Cluster<HeadraceBroker> cluster;
    private final Consumer<String> diary;
    private final Certificates certificates = new Certificates();
    private final Levels levels = new Levels();

    /** The nodes must have {@link Footprint#JVM_FLAGS}, and not have been launched yet. */
    Everything(Cluster<HeadraceBroker> cluster, Duration time, Consumer<String> diary) {
        this.cluster = cluster;
        this.diary = diary;
        for (HeadraceBroker node : cluster.nodes()) {
            node.useTls(certificates);
            node.useOwnDisk(Shortages.capacityBytesFor(time));
            Shortages.SETTINGS.forEach(node::set);
        }
    }

    /** The history's topics must exist. */
    List<Workload> startClients(History history, long seed) throws Exception {
        Map<String, Object> clientSettings = cluster.clientSettings();
        var assigned = new GroupHistory("server-assigned", history);
        return List.of(
                new DiskDrills(cluster, history.anomalies(), diary),
                new KafkaGroup(clientSettings, assigned, () -> Reader.serverAssigned(clientSettings, assigned)),
                new ClaimedGroup(cluster, history, seed),
                new Views(clientSettings, history));
    }

    /** Between rounds, when there is no fault and no visitor, and the other clients go on as always. */
    void sample() {
        Map<String, Footprint> sample = new HashMap<>();
        for (HeadraceBroker node : cluster.nodes()) {
            Footprint footprint = Footprint.of(node);
            diary.accept(node + " holds " + footprint);
            sample.put(node + ", process " + node.pid(), footprint);
        }
        levels.add(sample);
    }

    /** After the last sample. */
    void checkNodes(Anomalies anomalies) {
        levels.check(anomalies).forEach(diary);
        cluster.nodes().forEach(certificates::requireBetweenNodes);
    }

    @Override
    public void close() {
        certificates.close();
    }
}
