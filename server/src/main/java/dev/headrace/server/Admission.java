package dev.headrace.server;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.directory.Identity;
import dev.headrace.cluster.forming.Candidate;
import dev.headrace.cluster.forming.Formation;
import dev.headrace.cluster.forming.Insider;
import dev.headrace.cluster.forming.Kept;
import dev.headrace.cluster.forming.Removal;
import dev.headrace.cluster.member.Member;
import dev.headrace.cluster.raft.RatisLog;
import dev.headrace.cluster.raft.StoredMetadata;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.Setting;
import dev.headrace.protocol.Text;
import dev.headrace.protocol.peer.Service;
import dev.headrace.server.peer.PeerNetwork;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The steps by which a starting node takes its place in its cluster, in the order in which they are called. They wait
 * for other nodes for as long as it takes, until the node is refused, its metadata log fails or it is told to stop.
 */
final class Admission {
    private static final Logger LOG = LoggerFactory.getLogger(Admission.class);

    private final NodeConfig config;
    private final DataDirectory directory;
    private final PeerNetwork peers;
    private final Candidate candidate;
    private final Formation formation;
    private final CompletableFuture<String> givenUp = new CompletableFuture<>();
    private int nodeId;

    /** Null for a directory that has no cluster yet, and once the log is open. */
    private @Nullable StoredMetadata stored;

    Admission(NodeConfig config, Ports bound, DataDirectory directory, PeerNetwork peers, CompletableFuture<?> stop)
            throws IOException {
        this.config = config;
        this.directory = directory;
        this.peers = peers;
        NodeConfig.Addresses addresses = config.addresses();
        Map<String, Endpoint> clients = new HashMap<>();
        config.listeners().forEach(each -> clients.put(each.name(), orBound(each.advertised(), bound.of(each))));
        var told = new NodeAddresses(
                clients,
                orBound(addresses.peerAdvertised(), bound.peer()),
                new Endpoint(addresses.peerAdvertised().host(), bound.raft()));
        var terms = new Candidate.Terms(
                config.clusterName(), addresses.seeds(), addresses.join(), config.formingSettings());
        this.candidate = new Candidate(
                directory.identity().directoryId(),
                Uuid.randomUuid(),
                config.rack(),
                told,
                FormatLevels.SUPPORTED,
                terms);
        stored = directory.founding() == null ? null : StoredMetadata.read(directory);
        ClusterImage image = stored == null ? ClusterImage.EMPTY : stored.image();
        this.formation = new Formation(candidate, directory, image, peers.peers(Service.FORMING), Uuid::randomUuid);
        giveUpOn(formation.refusal());
        giveUpOn(formation.removal().thenApply(removal -> "This node has been removed from its cluster"));
        giveUpOn(stop.thenApply(signal -> "The node was told to stop before it had started"));
    }

    private static Endpoint orBound(Endpoint advertised, int boundPort) {
        return advertised.port() == 0 ? new Endpoint(advertised.host(), boundPort) : advertised;
    }

    static Endpoint raftBind(NodeConfig config) {
        return new Endpoint(
                config.addresses().bind().getHostAddress(),
                config.addresses().ports().raft());
    }

    /** Whether no other node can yet show that the directory must be left alone. */
    boolean isOnItsOwn() {
        return formation.isOnItsOwn();
    }

    /** Completes, at any time, with why this node must not run. */
    CompletableFuture<String> refusal() {
        return formation.refusal();
    }

    /** Completes, at any time, if this node turns out to have been removed. */
    CompletableFuture<Removal> removal() {
        return formation.removal();
    }

    /** Not null once the node has been refused because a recovery has given it a place in a new cluster. */
    @Nullable
    Kept kept() {
        return formation.kept().getNow(null);
    }

    /** Forms or joins the cluster, or checks that the directory is a member's. A refused one is left untouched. */
    Formation.Result findCluster() throws IOException {
        Formation.Result found = await(formation.start());
        nodeId = found.nodeId();
        peers.identify(found.founding().clusterId(), nodeId);
        return found;
    }

    RatisLog openLog(Formation.Result found) throws IOException {
        Map<Uuid, Endpoint> addresses = new HashMap<>();
        found.reached().stream()
                .filter(other -> isFixed(other.addresses().raft()))
                .forEach(other ->
                        addresses.put(other.directoryId(), other.addresses().raft()));
        addresses.put(candidate.directoryId(), candidate.addresses().raft());
        StoredMetadata checked = stored != null ? stored : StoredMetadata.read(directory);
        stored = null;
        RatisLog log = RatisLog.start(directory, checked, raftBind(config), addresses, peers.tls());
        giveUpOn(log.whenFailed());
        return log;
    }

    /** A founder that takes any free port gives it only as it registers. */
    private static boolean isFixed(Endpoint raft) {
        return raft.port() != 0;
    }

    /** Lets others join through this node and follows who has departed, until what it returns is closed. */
    AutoCloseable attend(RatisLog log, Member member) {
        formation.enter(new Insider(member, member::controllerId, member::isInTouch, (directoryId, raft) -> {
            if (isFixed(raft)) {
                log.locate(directoryId, raft);
            }
        }));
        Cluster.Subscription departures = log.subscribe((before, after) -> {
            if (after.departures().size() != before.departures().size()) {
                peers.exclude(id -> after.departure(id) != null);
                formation.checkForDeparture();
            }
        });
        return () -> {
            departures.close();
            formation.leave();
            peers.exclude(id -> true);
        };
    }

    Member member(RatisLog log) {
        NodeAddresses told = candidate.addresses();
        var addresses = new NodeAddresses(
                told.clients(), told.peer(), new Endpoint(told.raft().host(), log.port()));
        var self = new ClusterNode(
                nodeId, 0, candidate.directoryId(), candidate.rack(), addresses, candidate.formatLevels());
        return new Member(log, peers.peers(Service.CONTROL), self);
    }

    /** Returns once the image shows this run of the node. Nothing may act on an earlier image. */
    ClusterNode register(RatisLog log, Member member, long cleanIncarnation) throws IOException {
        ClusterImage formed = await(log.whenFormed());
        if (directory.identity().membership() == null) {
            directory.join(new Identity.Membership(formed.clusterId(), nodeId));
        }
        ClusterNode self = await(member.register(cleanIncarnation)
                // The departure is about to be explained, which says more than the rejection.
                .exceptionallyCompose(failure -> log.image().departure(nodeId) != null
                        ? new CompletableFuture<>()
                        : CompletableFuture.failedFuture(failure)));
        formation.registered(self.incarnation());
        warnOfIgnored(log.image());
        return self;
    }

    private void warnOfIgnored(ClusterImage image) {
        config.formingSettings().forEach((name, text) -> {
            Setting<?> setting = ClusterSettings.CATALOGUE.require(name);
            String inForce = image.settings().text(setting);
            if (!inForce.equals(setting.normalize(text))) {
                LOG.warn(
                        "{} stays {}: a cluster-wide setting given at start counts only when the cluster is formed",
                        name,
                        inForce);
            }
        });
        if (!config.clusterName().equals(image.clusterName())) {
            LOG.warn("The cluster keeps the name that it was formed with, {}", Text.quote(image.clusterName()));
        }
    }

    private void giveUpOn(CompletableFuture<String> reason) {
        var unused = reason.thenAccept(givenUp::complete);
    }

    private <T> T await(CompletableFuture<T> step) throws IOException {
        try {
            CompletableFuture.anyOf(step, givenUp).join();
        } catch (CompletionException e) {
            throw new IOException(
                    "This node could not register: "
                            + Objects.requireNonNullElse(e.getCause(), e).getMessage(),
                    e);
        }
        if (givenUp.isDone()) {
            throw new IOException(givenUp.join());
        }
        return step.join();
    }
}
