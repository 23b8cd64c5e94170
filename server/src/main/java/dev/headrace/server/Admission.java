package dev.headrace.server;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.directory.Identity;
import dev.headrace.cluster.forming.Candidate;
import dev.headrace.cluster.forming.Formation;
import dev.headrace.cluster.member.Member;
import dev.headrace.cluster.raft.RatisLog;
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

    Admission(NodeConfig config, Ports bound, DataDirectory directory, PeerNetwork peers, CompletableFuture<?> stop) {
        this.config = config;
        this.directory = directory;
        this.peers = peers;
        NodeConfig.Addresses addresses = config.addresses();
        var told = NodeAddresses.of(
                orBound(addresses.advertised(), bound.client()),
                orBound(addresses.peerAdvertised(), bound.peer()),
                new Endpoint(addresses.peerAdvertised().host(), bound.raft()));
        var terms = new Candidate.Terms(config.clusterName(), addresses.seeds(), config.formingSettings());
        this.candidate =
                new Candidate(directory.identity().directoryId(), config.rack(), told, FormatLevels.SUPPORTED, terms);
        this.formation = new Formation(candidate, directory, peers.peers(Service.FORMING), Uuid::randomUuid);
        giveUpOn(formation.refusal());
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

    /** Forms the cluster, or checks that the directory belongs to the seeds'. A refused directory is left untouched. */
    Formation.Result findCluster() throws IOException {
        Formation.Result found = await(formation.start());
        peers.identify(found.founding().clusterId(), nodeId());
        return found;
    }

    private int nodeId() {
        ClusterNode founder = Objects.requireNonNull(directory.founding()).founderWith(candidate.directoryId());
        return Objects.requireNonNull(founder).id();
    }

    RatisLog openLog(Formation.Result found) throws IOException {
        Map<Uuid, Endpoint> addresses = new HashMap<>();
        found.reached()
                .forEach(seed ->
                        addresses.put(seed.directoryId(), seed.addresses().raft()));
        addresses.put(candidate.directoryId(), candidate.addresses().raft());
        RatisLog log = RatisLog.start(directory, raftBind(config), addresses);
        giveUpOn(log.whenFailed());
        return log;
    }

    Member member(RatisLog log) {
        NodeAddresses told = candidate.addresses();
        var addresses = new NodeAddresses(
                told.clients(), told.peer(), new Endpoint(told.raft().host(), log.port()));
        var self = new ClusterNode(
                nodeId(), 0, candidate.directoryId(), candidate.rack(), addresses, candidate.formatLevels());
        return new Member(log, peers.peers(Service.CONTROL), self);
    }

    /** Returns once the image shows this run of the node. Nothing may act on an earlier image. */
    ClusterNode register(RatisLog log, Member member, long cleanIncarnation) throws IOException {
        ClusterImage formed = await(log.whenFormed());
        if (directory.identity().membership() == null) {
            directory.join(new Identity.Membership(formed.clusterId(), nodeId()));
        }
        ClusterNode self = await(member.register(cleanIncarnation));
        formation.stopAsking();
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
