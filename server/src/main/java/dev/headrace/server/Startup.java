package dev.headrace.server;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.directory.CleanStop;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.forming.Formation;
import dev.headrace.cluster.forming.Kept;
import dev.headrace.cluster.forming.Removal;
import dev.headrace.cluster.member.Member;
import dev.headrace.cluster.raft.RatisLog;
import dev.headrace.cluster.raft.Recovery;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.coordinator.claimed.ViewKeeper;
import dev.headrace.protocol.peer.Service;
import dev.headrace.replication.Replicas;
import dev.headrace.server.api.ApiTable;
import dev.headrace.server.calls.NodeCalls;
import dev.headrace.server.flow.FlowGate;
import dev.headrace.server.groups.Coordinators;
import dev.headrace.server.groups.Groups;
import dev.headrace.server.http.HttpService;
import dev.headrace.server.http.Route;
import dev.headrace.server.http.Serving;
import dev.headrace.server.lag.LagMetrics;
import dev.headrace.server.listeners.Listener;
import dev.headrace.server.login.Sessions;
import dev.headrace.server.metrics.FollowerMetrics;
import dev.headrace.server.metrics.Metrics;
import dev.headrace.server.metrics.StorageMetrics;
import dev.headrace.server.metrics.TrafficMetrics;
import dev.headrace.server.network.LoopScheduler;
import dev.headrace.server.network.Network;
import dev.headrace.server.network.NetworkLimits;
import dev.headrace.server.network.Traffic;
import dev.headrace.server.nodes.NodeApi;
import dev.headrace.server.peer.PeerNetwork;
import dev.headrace.server.peer.PeerTls;
import dev.headrace.server.peer.PeerTlsSettings;
import dev.headrace.server.report.Reporting;
import dev.headrace.server.tls.MaterialWatch;
import dev.headrace.server.views.GroupViewStore;
import dev.headrace.server.views.LeftoverViews;
import dev.headrace.storage.JournaledStore;
import dev.headrace.storage.LogStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts a node's parts in order: ports first, Kafka last. A failure in any step undoes those before it. */
final class Startup {
    private static final Logger LOG = LoggerFactory.getLogger(Startup.class);

    private final NodeConfig config;
    private final Node.StoreOpener stores;
    private final CompletableFuture<?> stop;
    private final Teardown teardown = new Teardown();
    /** The parts that a removed node does without. */
    private final Teardown membership = new Teardown();

    private final NodeHealth health = new NodeHealth();
    private final Parting parting = new Parting(teardown, membership, health);
    private final Traffic traffic = new Traffic();
    private final Metrics metrics = new Metrics();
    private final MaterialWatch tlsFiles = new MaterialWatch(Clock.systemUTC());
    private final Reporting reporting;
    private final Serving<Member> nodeOperations = new Serving<>();
    private final Workers httpWorker = new Workers("http", 1);
    private final LoginService logins;
    private final HttpApis httpApis;
    private final HttpService http;

    Startup(NodeConfig config, Node.StoreOpener stores, CompletableFuture<?> stop) {
        this.config = config;
        this.stores = stores;
        this.stop = stop;
        logins = new LoginService(config);
        reporting = new Reporting(NodeSettings.CATALOGUE, config.settings(), metrics);
        var nodeApi = new NodeApi(reporting, nodeOperations);
        httpApis = new HttpApis(httpWorker, logins.hashing(), membership);
        List<Route> routes = Stream.of(reporting.routes(), nodeApi.routes(), httpApis.routes())
                .flatMap(List::stream)
                .toList();
        http = HttpService.forClientPort(
                        health::whyUnhealthy,
                        health::whyUnready,
                        metrics,
                        routes,
                        httpWorker,
                        reporting::audit,
                        this::imageForRights)
                .answeringTo(config.expectedHosts())
                .withLogins(logins.forHttp(this::imageForRights));
    }

    private ClusterImage imageForRights() {
        return logins.imageForRights(reporting.imageForRights());
    }

    /** Returns null, with everything undone, if the node was removed, or kept by a recovery, and is to start again. */
    @Nullable
    Node run() throws StartupException {
        boolean started = false;
        try {
            Node node = startParts();
            started = node != null;
            return node;
        } catch (IOException e) {
            throw new StartupException(e.getMessage(), e);
        } finally {
            if (!started) {
                teardown.run();
            }
        }
    }

    private @Nullable Node startParts() throws IOException, StartupException {
        teardown.add("metrics", metrics);
        teardown.add("the watch on TLS files", tlsFiles);
        metrics.add(tlsFiles);
        teardown.add("the login threads", logins);
        logins.checkPasswordFile();
        metrics.add(logins.authenticator());
        Network network = network(config.settings());
        teardown.add("the network", network);
        metrics.add(new TrafficMetrics(traffic, network::bytesInFlight));
        var peers = new PeerNetwork(
                network.loop(), config.settings().get(NodeSettings.SOCKET_REQUEST_MAX_BYTES), peerTls());
        teardown.add("the peer links", peers);
        Ports ports = bindPorts(network, peers);
        List<Endpoint> seeds = config.addresses().seeds();
        if (!DataDirectory.hasCluster(config.dataDir())) {
            SeedList.checkDistinct(seeds, peers.names());
        }

        DataDirectory directory = DataDirectory.open(config.dataDir());
        teardown.add("the data directory's lock", directory);
        teardown.add("the membership", membership::run);
        membership.add("the metrics' sources", metrics::clear);
        var admission = new Admission(config, ports, directory, peers, stop);
        try {
            return takePlace(admission, network, peers, directory, ports);
        } catch (IOException e) {
            Kept kept = admission.kept();
            if (kept != null) {
                membership.run();
                Recovery.follow(directory, kept);
                return null;
            }
            Removal removal = admission.removal().getNow(null);
            if (removal == null) {
                throw e;
            }
            LOG.info("This node has been removed from its cluster; it empties its directory and joins as a new node");
            membership.run();
            directory.vacate(removal);
            return null;
        }
    }

    private Node takePlace(
            Admission admission, Network network, PeerNetwork peers, DataDirectory directory, Ports ports)
            throws IOException {
        // Recovery and Raft each take most of the start's time, and neither needs the other. But recovery writes, and
        // other nodes may yet show that the directory must be left alone.
        CompletableFuture<JournaledStore> early = admission.isOnItsOwn() ? recoverRecords(directory) : null;
        Formation.Result found = admission.findCluster();
        CompletableFuture<JournaledStore> recovery = early != null ? early : recoverRecords(directory);
        RatisLog log = admission.openLog(found);
        membership.add("the metadata log", log);
        health.watch(log::failure);
        Member member = admission.member(log);
        membership.add("the control links", member::close);
        logins.follow(member);
        member.start();
        membership.add("the admission of others", admission.attend(log, member));
        membership.add("the reports", reporting);
        reporting.watch(log, member, peers.peers(Service.REPORTS));
        membership.add("the node operations", nodeOperations.begin(member));

        JournaledStore store = await(recovery);
        health.watch(store::failure);
        ClusterNode self =
                admission.register(log, member, store.wasClosedCleanly() ? CleanStop.read(directory) : Member.UNCLEAN);
        // Now also before the metadata log: if time runs out, records are what must have been synced.
        membership.add("the records", () -> closeRecords(store, directory, self));
        logins.settle(member, directory);
        serve(network, peers, log, member, store, directory);

        var bound = new Ports(ports.client(), ports.peer(), log.port(), ports.ops(), ports.further());
        return new Node(self, log.image(), bound, teardown, health, parting.watch(admission, directory));
    }

    private void serve(
            Network network,
            PeerNetwork peers,
            RatisLog log,
            Member member,
            JournaledStore store,
            DataDirectory directory) {
        var disk = new Workers("disk", config.settings().get(NodeSettings.NUM_IO_THREADS));
        membership.add("the disk readers", disk);
        var catchUp = new Workers("catch-up", 2);
        membership.add("the readers for followers", catchUp);
        var replicas = new Replicas(
                member, store, peers.peers(Service.REPLICATION), catchUp, failure -> stepDown(member, failure));
        membership.add("the replicas", replicas::stop);
        membership.add("the replicas' subscription", member.subscribe(replicas));
        var planning = new Workers("planner", 1);
        membership.add("the planner", planning);
        member.planOn(planning);
        member.serve(replicas);
        health.watch(replicas::failure);
        CompletableFuture<Void> unused = log.whenFailed().thenRun(() -> withdraw(member, replicas));
        metrics.add(new StorageMetrics(store, replicas));

        Sessions sessions = logins.sessions();
        membership.add("the sessions' subscription", member.subscribe(sessions));
        var apis = new KafkaApis(config, member, replicas, store, sessions, membership);
        httpApis.serveMetadata(member, apis.views());
        var calls = new NodeCalls(peers.peers(Service.CALLS));
        KafkaApis.Coordination coordination = apis.startCoordinators(calls, disk);
        Groups groups = coordination.groups();
        ViewKeeper groupViews = keepGroupViews(member, groups.coordinator());
        Coordinators.Here here = groups.forRoutes(member, calls, groupViews);
        FlowGate gate = httpApis.serveGroups(here, disk, http);
        metrics.add(gate);
        int maxLagPairs = config.settings().get(NodeSettings.METRICS_LAG_MAX_PAIRS);
        metrics.add(new LagMetrics(here, httpApis.serveLag(here, apis.filters()), maxLagPairs));
        metrics.add(new FollowerMetrics(replicas));
        ApiTable table = apis.start(directory.records(), disk, log::status, metrics, reporting, coordination, gate);
        httpApis.serveTopics(here, traffic);
        httpApis.serveRecords(here, apis, table.meters(), new LoopScheduler(network.loop()));
        network.serve(table, sessions);
        membership.add("the connections", () -> {
            if (parting.hasBegun()) {
                network.endKafka();
            } else {
                network.drain();
            }
        });
        membership.add("the leaderships", () -> handOver(member, log));
        health.serving(replicas::whyNotCaughtUp);
        membership.add("readiness", health::stopping);
        reporting.ready(log, replicas);
    }

    private ViewKeeper keepGroupViews(Member member, GroupCoordinator groups) {
        var keeper = new ViewKeeper(groups, new GroupViewStore(member, reporting.audit()));
        groups.afterDeletion(keeper::tidy);
        var leftovers = new LeftoverViews(member, keeper, groups.thread());
        membership.add("the search for leftover views", leftovers);
        membership.add("its subscription", member.subscribe(leftovers));
        return keeper;
    }

    /** Partitions go first, since moving them takes a controller. A lone node leads until its last reply. */
    private void handOver(Member member, RatisLog log) {
        if (member.image().nodes().size() > 1 && !parting.hasBegun()) {
            if (!member.retire().join()) {
                LOG.warn("No controller took over this node's leaderships; stopping all the same");
            }
            log.handOver();
        }
    }

    private void closeRecords(LogStore store, DataDirectory directory, ClusterNode self) throws IOException {
        store.close();
        teardown.lostTrust(store.failure());
        if (store.failure() == null) {
            CleanStop.write(directory, self.incarnation());
        }
    }

    private Network network(Settings settings) {
        int threads = settings.get(NodeSettings.NUM_NETWORK_THREADS);
        NetworkLimits limits = NodeSettings.networkLimits(settings);
        return new Network(threads > 0 ? threads : Workers.halfTheCores(), limits, traffic);
    }

    private @Nullable PeerTls peerTls() throws IOException {
        PeerTlsSettings files = config.peerTls();
        return files == null ? null : new PeerTls(files, Listener.clientAuthorities(config.listeners()), tlsFiles);
    }

    private Ports bindPorts(Network network, PeerNetwork peers) throws IOException {
        teardown.add("the HTTP worker", httpWorker);
        return new PortBinder(config, network, tlsFiles)
                .bindAll(
                        http,
                        peers,
                        () -> HttpService.forOpsPort(health::whyUnhealthy, health::whyUnready, this::scrapeWithoutLogin)
                                .answeringTo(config.expectedHosts()));
    }

    private CompletableFuture<String> scrapeWithoutLogin() {
        return metrics.scrape().thenApply(text -> {
            ClusterImage image = imageForRights();
            boolean open = image.isFormed() && !image.logins().required();
            return open || config.settings().get(NodeSettings.METRICS_LAG_ON_OPS_PORT)
                    ? text
                    : LagMetrics.withoutNames(text);
        });
    }

    private CompletableFuture<JournaledStore> recoverRecords(DataDirectory directory) {
        CompletableFuture<JournaledStore> recovery = CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return stores.open(directory.records());
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                task -> new Thread(task, "headrace-recovery").start());
        // A recovery that failed has nothing to close, and is reported by whoever awaits it.
        membership.add(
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

    private static JournaledStore await(CompletableFuture<JournaledStore> recovery) throws IOException {
        try {
            return recovery.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof UncheckedIOException failure) {
                throw Objects.requireNonNull(failure.getCause());
            }
            throw e;
        }
    }

    /**
     * A node whose metadata log has stopped would never hear that it has been replaced, and would go on taking records
     * with acks=1 that nobody will read. A lone node has nobody to be replaced by.
     */
    private static void withdraw(Member member, Replicas replicas) {
        if (member.image().nodes().size() > 1) {
            CompletableFuture<Boolean> unused = member.retire();
            replicas.stop();
        }
    }

    private static void stepDown(Member member, String failure) {
        LOG.error("This node has stopped writing and gives up its leaderships: {}", failure);
        member.diskFailed();
        CompletableFuture<Boolean> unused = member.retire();
    }
}
