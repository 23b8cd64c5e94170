package dev.headrace.systemtests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.Uuid;

/** Brokers of one kind that belong together. Faults go to its {@link #nodes}. One thread at a time drives it. */
public final class Cluster<B extends Broker> implements AutoCloseable {
    private static final int KAFKA_NODES = 3;

    private record Log(Broker node, String text) {
        static Log of(Broker node) {
            return new Log(node, Files.exists(node.logFile()) ? Processes.read(node.logFile()) : "");
        }
    }

    private final List<B> nodes;
    private final List<Log> discarded = new ArrayList<>();

    private Cluster(List<B> nodes) {
        this.nodes = new CopyOnWriteArrayList<>(nodes);
    }

    /** A broker that needs no other. */
    public static <B extends Broker> Cluster<B> lone(B broker) {
        return new Cluster<>(List.of(broker));
    }

    /** Nodes that are each other's seeds. None is launched yet. */
    public static Cluster<HeadraceBroker> ofHeadrace(int size, Map<String, String> settings, List<String> jvmFlags) {
        List<HeadraceBroker> nodes = Stream.generate(() -> new HeadraceBroker(settings, jvmFlags))
                .limit(size)
                .toList();
        String seeds = nodes.stream().map(HeadraceBroker::peerAddress).collect(Collectors.joining(","));
        nodes.forEach(node -> node.addOptions("--seeds", seeds));
        return new Cluster<>(nodes);
    }

    /** Three formatted nodes, each both broker and controller. None is launched yet. */
    public static Cluster<KafkaBroker> ofKafka(Map<String, String> settings, List<String> jvmFlags) {
        List<KafkaBroker> nodes = Stream.generate(() -> new KafkaBroker(settings, jvmFlags))
                .limit(KAFKA_NODES)
                .toList();
        String voters = IntStream.range(0, KAFKA_NODES)
                .mapToObj(index -> (index + 1) + "@" + nodes.get(index).controllerAddress())
                .collect(Collectors.joining(","));
        IntStream.range(0, KAFKA_NODES).forEach(index -> nodes.get(index).joinQuorum(index + 1, voters));
        Uuid clusterId = Uuid.randomUuid();
        nodes.parallelStream().forEach(node -> node.format(clusterId));
        return new Cluster<>(nodes);
    }

    /** Makes a broker, such as one from {@link HeadraceBroker#newJoiner}, one of the nodes. It launches nothing. */
    public B add(B broker) {
        nodes.add(broker);
        return broker;
    }

    /** Ends a broker and deletes its files. It is no longer one of the nodes. */
    public void discard(B broker) {
        nodes.remove(broker);
        discarded.add(Log.of(broker));
        broker.close();
    }

    /** Launches every node that is not running, all at once since each may wait for the others, until all are ready. */
    public void start() {
        nodes.stream().filter(node -> !node.isRunning()).forEach(Broker::launch);
        nodes.forEach(Broker::awaitReady);
    }

    public List<B> nodes() {
        return List.copyOf(nodes);
    }

    /** The process that a client knows as this node. */
    public B processOf(Node node) {
        return nodes.stream()
                .filter(candidate -> candidate.address().getPort() == node.port())
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException(node + " is not in this cluster"));
    }

    /** The value for a client's {@code bootstrap.servers}. */
    public String bootstrap() {
        return nodes.stream().map(Broker::bootstrap).collect(Collectors.joining(","));
    }

    /** What a Kafka client needs to reach any of the nodes. */
    public Map<String, Object> clientSettings() {
        Map<String, Object> settings = new HashMap<>(nodes.get(0).clientSettings());
        settings.put("bootstrap.servers", bootstrap());
        return Map.copyOf(settings);
    }

    /** The lines of every launch of every node, discarded or not, each after the name of its node. */
    public List<String> logLines() {
        return logs().flatMap(log -> log.text().lines().map(line -> log.node() + ": " + line))
                .toList();
    }

    /** Copies those logs to where they outlast this cluster. */
    public void keepLogs(Path directory) {
        try {
            Files.createDirectories(directory);
            for (Log log : logs().toList()) {
                Files.writeString(
                        directory.resolve("node-" + log.node().address().getPort() + ".log"), log.text());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Stream<Log> logs() {
        return Stream.concat(discarded.stream(), nodes.stream().map(Log::of));
    }

    @Override
    public void close() {
        nodes.forEach(Broker::close);
    }
}
