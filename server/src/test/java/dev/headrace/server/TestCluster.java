package dev.headrace.server;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import dev.headrace.cluster.Endpoint;
import dev.headrace.protocol.TestPorts;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Real nodes inside the test's JVM, on loopback ports that they keep across restarts. Those that it is made with are
 * seeds, and later ones join. Nodes are numbered from 1; the numbers are also their ids, until one starts empty a second
 * time. The test closes the clients.
 */
public final class TestCluster implements TestClients, AutoCloseable {
    public static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final String HOST = "127.0.0.1";

    private record Run(CompletableFuture<Node> node, CompletableFuture<Void> stop) {}

    private final Path root;
    private final Map<String, String> settings;
    private final List<Ports> ports = new ArrayList<>();
    private final int seeds;
    /** For each node that is no seed, the one that it joins through. */
    private final Map<Integer, Integer> sponsors = new HashMap<>();

    private final Map<Integer, Run> runs = new HashMap<>();
    private final Map<Integer, Node.StoreOpener> stores = new HashMap<>();

    /** Reserves ports, and starts nothing. */
    public TestCluster(Path root, int size, Map<String, String> settings) {
        this.root = root;
        this.settings = settings;
        this.seeds = size;
        for (int i = 0; i < size; i++) {
            ports.add(new Ports(TestPorts.reserve(), TestPorts.reserve(), TestPorts.reserve(), null));
        }
    }

    /**
     * Adds the settings under which a leader, and so a coordinator, moves only when the test stops a node or asks for a
     * move. Otherwise any new topic may make the balancer move another's leader, and a restarted node takes its own back
     * five seconds later. A starved node does not pass for dead, and one that has stopped is still noticed at once.
     */
    public static Map<String, String> heldStill(Map<String, String> settings) {
        var all = new HashMap<>(settings);
        all.put("balance.paused", "true");
        all.put("auto.leader.rebalance.enable", "false");
        all.put("broker.session.timeout.ms", "60000");
        return all;
    }

    /** Returns once every node is ready. */
    public static TestCluster start(Path root, int size, Map<String, String> settings) {
        var cluster = new TestCluster(root, size, settings);
        try {
            cluster.start(IntStream.rangeClosed(1, size).toArray());
            return cluster;
        } catch (RuntimeException | AssertionError e) {
            cluster.close();
            throw e;
        }
    }

    /** Starts a new node that joins through the first one that runs, and returns its number once it is ready. */
    public int add() {
        int id = reserve(runs.keySet().stream().min(Integer::compare).orElseThrow());
        start(id);
        return id;
    }

    /** Makes room for a node that joins through the given one, and returns its number. It starts nothing. */
    public int reserve(int through) {
        ports.add(new Ports(TestPorts.reserve(), TestPorts.reserve(), TestPorts.reserve(), null));
        sponsors.put(ports.size(), through);
        return ports.size();
    }

    /** From its next start, the node keeps its records where the opener says. */
    void keepRecords(int id, Node.StoreOpener opener) {
        stores.put(id, opener);
    }

    /** Stops a node and takes its directory away, so that it next starts empty. Returns where the files are now. */
    public Path loseDisk(int id) throws IOException {
        stop(id);
        return Files.move(directory(id), Files.createTempDirectory(root, "lost").resolve("data"));
    }

    /** Something for each file that differs once the file has been written. */
    public static Map<Path, String> contents(Path directory) throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                contents.put(file, Files.getLastModifiedTime(file) + " " + Arrays.hashCode(Files.readAllBytes(file)));
            }
        }
        return contents;
    }

    /** Starts these nodes together, and returns once they are ready. */
    public void start(int... ids) {
        IntStream.of(ids).forEach(id -> launch(id, options -> {}));
        IntStream.of(ids).forEach(this::awaitReady);
    }

    /** Starts a node in the background, with changes to its usual options. */
    public void launch(int id, Consumer<NodeConfig.Builder> changes) {
        stop(id);
        NodeConfig.Builder options = NodeConfig.builder()
                .dataDir(directory(id))
                .port(ports(id).client())
                .peerPort(ports(id).peer())
                .raftPort(ports(id).raft());
        if (id > seeds) {
            options.join(List.of(seed(sponsors.get(id))));
        } else if (seeds > 1) {
            options.seeds(IntStream.rangeClosed(1, seeds).mapToObj(this::seed).toList());
        }
        settings.forEach(options::set);
        changes.accept(options);
        var run = new Run(new CompletableFuture<>(), new CompletableFuture<>());
        runs.put(id, run);
        Node.StoreOpener opener = stores.get(id);
        new Thread(
                        () -> {
                            try {
                                run.node()
                                        .complete(
                                                opener == null
                                                        ? Node.start(options.build(), run.stop())
                                                        : Node.start(options.build(), opener, run.stop()));
                            } catch (StartupException | RuntimeException | Error e) {
                                run.node().completeExceptionally(e);
                            }
                        },
                        "start-node-" + id)
                .start();
    }

    public boolean isStarting(int id) {
        return !runs.get(id).node().isDone();
    }

    public Node awaitReady(int id) {
        try {
            Node node = runs.get(id).node().get(PATIENCE.toSeconds(), SECONDS);
            await().atMost(PATIENCE).until(() -> httpStatus(id, "/readyz") == 200);
            return node;
        } catch (ExecutionException | InterruptedException | TimeoutException e) {
            throw new AssertionError("Node " + id + " did not start", e);
        }
    }

    /** Waits for a start to fail, and returns the reason that it gave. */
    public String awaitRefusal(int id) {
        Throwable failure = runs.get(id)
                .node()
                .handle((node, thrown) -> thrown)
                .orTimeout(PATIENCE.toSeconds(), SECONDS)
                .join();
        if (failure instanceof StartupException) {
            return failure.getMessage();
        }
        throw new AssertionError("Node " + id + " was not refused", failure);
    }

    /** Stops these nodes together and in order, whether they have started or still wait. */
    public void stop(int... ids) {
        IntStream.of(ids)
                .mapToObj(runs::remove)
                .filter(run -> run != null)
                .map(TestCluster::stop)
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static CompletableFuture<Void> stop(Run run) {
        run.stop().complete(null);
        return run.node()
                .handleAsync(
                        (node, refusal) -> {
                            if (node != null) {
                                node.close();
                            }
                            return (Void) null;
                        },
                        task -> new Thread(task, "stop-node").start())
                .orTimeout(PATIENCE.toSeconds(), SECONDS);
    }

    public Path directory(int id) {
        return root.resolve("node-" + id);
    }

    public Ports ports(int id) {
        return ports.get(id - 1);
    }

    public Endpoint seed(int id) {
        return new Endpoint(HOST, ports(id).peer());
    }

    /** The status of a GET, or -1 if nothing answers. */
    public int httpStatus(int id, String path) throws InterruptedException {
        var request = HttpRequest.newBuilder(
                URI.create("http://" + HOST + ":" + ports(id).client() + path));
        try {
            return Http.CLIENT
                    .send(request.timeout(PATIENCE).build(), HttpResponse.BodyHandlers.discarding())
                    .statusCode();
        } catch (IOException e) {
            return -1;
        }
    }

    private static final class Http {
        static final HttpClient CLIENT =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    }

    @Override
    public String bootstrap() {
        return ports.stream().map(each -> HOST + ":" + each.client()).collect(Collectors.joining(","));
    }

    @Override
    public void close() {
        stop(IntStream.rangeClosed(1, ports.size()).toArray());
    }
}
