package dev.headrace.server;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.command.GiveUpLeaderships;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.raft.RaftCluster;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.replication.Replicas;
import dev.headrace.server.http.HttpService;
import dev.headrace.server.metrics.Metrics;
import dev.headrace.server.metrics.StorageMetrics;
import dev.headrace.server.metrics.TrafficMetrics;
import dev.headrace.server.network.Network;
import dev.headrace.server.network.NetworkLimits;
import dev.headrace.server.network.Traffic;
import dev.headrace.storage.LogStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts a node's parts in order: ports first, Kafka last. A failure in any step undoes those before it. */
final class Startup {
    private static final Logger LOG = LoggerFactory.getLogger(Startup.class);

    private final NodeConfig config;
    private final Node.StoreOpener stores;
    private final Teardown teardown = new Teardown();
    private final NodeHealth health = new NodeHealth();
    private final Traffic traffic = new Traffic();
    private final Metrics metrics = new Metrics();

    private interface Binding {
        InetSocketAddress bind(InetSocketAddress address) throws IOException;
    }

    Startup(NodeConfig config, Node.StoreOpener stores) {
        this.config = config;
        this.stores = stores;
    }

    Node run() throws StartupException {
        boolean started = false;
        try {
            Node node = startParts();
            started = true;
            return node;
        } catch (IOException e) {
            throw new StartupException(e.getMessage(), e);
        } finally {
            if (!started) {
                teardown.run();
            }
        }
    }

    private Node startParts() throws IOException {
        teardown.add("metrics", metrics);
        Network network = network(config.settings());
        teardown.add("the network", network);
        metrics.add(new TrafficMetrics(traffic, network::bytesInFlight));
        Ports ports = bindPorts(network);

        DataDirectory directory = DataDirectory.open(config.dataDir());
        teardown.add("the data directory's lock", directory);
        // Each takes most of the start's time, and neither needs the other.
        CompletableFuture<LogStore> recovery = recoverRecords(directory);
        RaftCluster cluster = RaftCluster.start(directory, clusterOptions(ports));
        teardown.add("the metadata log", cluster);
        health.watch(cluster::failure);
        LogStore store = await(recovery);
        // Now also before the metadata log: if time runs out, records are what must have been synced.
        teardown.add("the check of the last sync", () -> teardown.lostTrust(store.failure()));
        teardown.add("the records", store);
        health.watch(store::failure);

        ClusterNode self = Objects.requireNonNull(cluster.image().node(cluster.localNodeId()));
        var replicas = new Replicas(self.id(), store, failure -> stepDown(cluster, self, failure));
        teardown.add("the replicas", replicas::stop);
        teardown.add("the replicas' subscription", cluster.subscribe(replicas));
        metrics.add(new StorageMetrics(store, replicas));

        network.serve(new KafkaApis(config, cluster, replicas, store, teardown).start(directory.records(), metrics));
        teardown.add("the connections", network::drain);
        health.serving();
        teardown.add("readiness", health::stopping);

        NodeAddresses told = self.addresses();
        var bound = new Ports(ports.client(), ports.peer(), told.raft().port(), ports.ops());
        return new Node(
                self.id(),
                Objects.requireNonNull(self.clientEndpoint(NodeAddresses.DEFAULT_LISTENER)),
                bound,
                teardown);
    }

    private Network network(Settings settings) {
        int threads = settings.get(NodeSettings.NUM_NETWORK_THREADS);
        var limits = new NetworkLimits(
                settings.get(NodeSettings.SOCKET_REQUEST_MAX_BYTES),
                settings.get(NodeSettings.QUEUED_MAX_REQUEST_BYTES),
                settings.get(NodeSettings.CONNECTIONS_MAX_IDLE_MS));
        return new Network(threads > 0 ? threads : Workers.halfTheCores(), limits, traffic);
    }

    /** Ratis binds the Raft port itself. */
    private Ports bindPorts(Network network) throws IOException {
        Ports wanted = config.addresses().ports();
        HttpService http = HttpService.forClientPort(health::whyUnhealthy, health::whyUnready, metrics);
        int client = bind(
                "--port",
                wanted.client(),
                address -> network.listenForClients(address, NodeAddresses.DEFAULT_LISTENER, http::install));
        // A lone node has no peers. It holds the port so that the address which it registers stays its own.
        int peer = bind("--peer-port", wanted.peer(), network::reserve);
        Integer ops = wanted.ops();
        if (ops != null) {
            HttpService probes = HttpService.forOpsPort(health::whyUnhealthy, health::whyUnready, metrics);
            ops = bind("--ops-port", ops, address -> network.listen(address, probes::install));
        }
        return new Ports(client, peer, wanted.raft(), ops);
    }

    private int bind(String option, int port, Binding binding) throws IOException {
        try {
            return binding.bind(new InetSocketAddress(config.addresses().bind(), port))
                    .getPort();
        } catch (IOException e) {
            var address = new Endpoint(config.addresses().bind().getHostAddress(), port);
            String cause = String.valueOf(e.getMessage());
            // Netty's native transport puts the name of the call before the system's words.
            cause = cause.substring(cause.lastIndexOf(':') + 1).strip();
            String remedy = cause.contains("assign")
                    ? "Give --bind an address of this machine"
                    : cause.contains("in use")
                            ? "Stop the program that uses the port, or choose another " + option
                            : "Choose another " + option;
            throw new IOException("Cannot listen on " + address + ": " + cause + ". " + remedy, e);
        }
    }

    private RaftCluster.Options clusterOptions(Ports bound) {
        NodeConfig.Addresses addresses = config.addresses();
        var told = NodeAddresses.of(
                orBound(addresses.advertised(), bound.client()),
                orBound(addresses.peerAdvertised(), bound.peer()),
                new Endpoint(addresses.peerAdvertised().host(), bound.raft()));
        var raftBind = new Endpoint(addresses.bind().getHostAddress(), bound.raft());
        return new RaftCluster.Options(config.clusterName(), config.formingSettings(), config.rack(), raftBind, told);
    }

    private static Endpoint orBound(Endpoint advertised, int boundPort) {
        return advertised.port() == 0 ? new Endpoint(advertised.host(), boundPort) : advertised;
    }

    private CompletableFuture<LogStore> recoverRecords(DataDirectory directory) {
        CompletableFuture<LogStore> recovery = CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return stores.open(directory.records());
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                task -> new Thread(task, "headrace-recovery").start());
        // A recovery that failed has nothing to close, and is reported by whoever awaits it.
        teardown.add(
                "the recovery",
                () -> recovery.handle((store, failure) -> store)
                        .thenAccept(Startup::closeIfOpened)
                        .join());
        return recovery;
    }

    private static void closeIfOpened(@Nullable LogStore store) {
        if (store != null) {
            store.close();
        }
    }

    private static LogStore await(CompletableFuture<LogStore> recovery) throws IOException {
        try {
            return recovery.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof UncheckedIOException failure) {
                throw Objects.requireNonNull(failure.getCause());
            }
            throw e;
        }
    }

    private static void stepDown(RaftCluster cluster, ClusterNode self, String failure) {
        LOG.error("This node has stopped writing and gives up its leaderships: {}", failure);
        CompletableFuture<?> unused = cluster.submit(new GiveUpLeaderships(self.id(), self.epoch()))
                .whenComplete((outcome, refusal) -> {
                    if (refusal != null) {
                        LOG.error("Could not record that this node leads nothing: {}", refusal.getMessage());
                    }
                });
    }
}
