package dev.headrace.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;

/** A real node inside the test's JVM, on free loopback ports, and stock clients for it. The test closes the clients. */
public final class TestNode implements TestClients, AutoCloseable {
    private final Path directory;
    private final Map<String, String> settings;
    private final Node.StoreOpener stores;
    private Node node;

    private TestNode(Path directory, Map<String, String> settings, Node.StoreOpener stores) {
        this.directory = directory;
        this.settings = settings;
        this.stores = stores;
        restart();
    }

    public static TestNode start(Path directory) {
        return start(directory, Map.of());
    }

    public static TestNode start(Path directory, Map<String, String> settings) {
        return new TestNode(directory, settings, null);
    }

    static TestNode start(Path directory, Map<String, String> settings, Node.StoreOpener stores) {
        return new TestNode(directory, settings, stores);
    }

    /** Stops the node if it runs, and starts it on the same directory and client port. */
    public void restart() {
        var builder =
                NodeConfig.builder().dataDir(directory).port(0).peerPort(0).raftPort(0);
        if (node != null) {
            node.close();
            builder.port(port());
        }
        settings.forEach(builder::set);
        try {
            node = stores == null ? Node.start(builder.build()) : Node.start(builder.build(), stores);
        } catch (StartupException e) {
            throw new AssertionError(e);
        }
    }

    /** Returns why not everything was synced, or null. */
    public String stop() {
        node.close();
        return node.stopFailure();
    }

    public int port() {
        return node.ports().client();
    }

    @Override
    public String bootstrap() {
        return node.clientAddress().toString();
    }

    public Uuid createTopic(String name, int partitions, Map<String, String> overrides) throws Exception {
        try (Admin admin = admin()) {
            var topic = new NewTopic(name, partitions, (short) 1).configs(overrides);
            return admin.createTopics(List.of(topic)).topicId(name).get(60, SECONDS);
        }
    }

    @Override
    public void close() {
        node.close();
    }
}
