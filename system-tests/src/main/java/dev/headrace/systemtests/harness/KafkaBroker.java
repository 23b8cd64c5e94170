package dev.headrace.systemtests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.Uuid;

/** An Apache Kafka node that is both broker and KRaft controller, and listens on loopback only. */
public final class KafkaBroker extends BrokerProcess {
    /** The heap and performance flags of kafka-server-start.sh and kafka-run-class.sh. */
    public static final List<String> STOCK_JVM = List.of(
            "-Xmx1G",
            "-Xms1G",
            "-server",
            "-XX:+UseG1GC",
            "-XX:MaxGCPauseMillis=20",
            "-XX:InitiatingHeapOccupancyPercent=35",
            "-XX:+ExplicitGCInvokesConcurrent",
            "-XX:MaxInlineLevel=15",
            "-Djava.awt.headless=true");

    /** What Kafka's sample server.properties changes so that one node can hold the internal topics. */
    private static final Map<String, String> SINGLE_NODE = Map.of(
            "offsets.topic.replication.factor", "1",
            "transaction.state.log.replication.factor", "1",
            "transaction.state.log.min.isr", "1",
            "share.coordinator.state.topic.replication.factor", "1",
            "share.coordinator.state.topic.min.isr", "1");

    private final String controllerAddress = Ports.LOOPBACK + ":" + ports.reserve();
    private final Properties settings = new Properties();
    private final List<String> jvmFlags;

    /** Reserves ports and a directory, and launches nothing. The settings override those of a lone node 1. */
    public KafkaBroker(Map<String, String> overrides, List<String> jvmFlags) {
        super("kafka");
        this.jvmFlags = List.copyOf(jvmFlags);
        settings.putAll(SINGLE_NODE);
        set("process.roles", "broker,controller");
        set("node.id", "1");
        set("controller.quorum.voters", "1@" + controllerAddress);
        set("controller.listener.names", "CONTROLLER");
        set("listeners", "PLAINTEXT://" + bootstrap() + ",CONTROLLER://" + controllerAddress);
        set("advertised.listeners", "PLAINTEXT://" + bootstrap());
        set("log.dirs", dataDirectory().toString());
        settings.putAll(overrides);
    }

    /** A ready node with default settings and a light JVM. */
    public static KafkaBroker start() {
        return start(Map.of());
    }

    /** A ready node with a light JVM. */
    public static KafkaBroker start(Map<String, String> settings) {
        var broker = new KafkaBroker(settings, Processes.LIGHT_JVM);
        broker.startOrClose();
        return broker;
    }

    /** Changes a setting from the next launch on. */
    public void set(String key, String value) {
        settings.setProperty(key, value);
    }

    /** Makes this a node of a cluster, whose internal topics have Kafka's default replication. */
    void joinQuorum(int nodeId, String voters) {
        SINGLE_NODE.keySet().forEach(settings::remove);
        set("node.id", Integer.toString(nodeId));
        set("controller.quorum.voters", voters);
    }

    /** This node's address in {@code controller.quorum.voters}. */
    public String controllerAddress() {
        return controllerAddress;
    }

    /** Formats the data directory. The first launch does so with a random cluster id if nobody has. */
    public void format(Uuid clusterId) {
        KafkaTools.run("kafka.tools.StorageTool", "format", "--cluster-id=" + clusterId, "--config", writeSettings())
                .requireSuccess();
    }

    @Override
    ProcessBuilder command() {
        if (!Files.exists(dataDirectory())) {
            format(Uuid.randomUuid());
        }
        return KafkaTools.java(jvmFlags, "broker-log4j2.properties", "kafka.Kafka", List.of(writeSettings()));
    }

    private String writeSettings() {
        Path file = scratch.path().resolve("server.properties");
        try (Writer out = Files.newBufferedWriter(file)) {
            settings.store(out, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return file.toString();
    }

    @Override
    boolean isReadyLine(String line) {
        return line.contains("Kafka Server started");
    }

    @Override
    public String toString() {
        return "Kafka at " + bootstrap();
    }
}
