package dev.headrace.cluster.raft;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.ImageFeed;
import dev.headrace.cluster.raft.SeatChange.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.server.RaftConfiguration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out what {@link Seating} decides, one change at a time, while this node leads. One thread owns it. */
final class Reseating {
    private static final Logger LOG = LoggerFactory.getLogger(Reseating.class);

    /** A new leader starts by taking every peer to have been silent for an election timeout, which is a little more. */
    private static final long MAX_SILENCE_MS = 750;

    /** A failed hand-over holds up commands, and a failed addition holds up other changes. */
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long HAND_OVER_RETRY_NANOS = TimeUnit.SECONDS.toNanos(5);

    private record Attempt(SeatChange change, long term, CompletableFuture<RaftClientReply> reply) {}

    private final RaftHost host;
    private final ImageFeed feed;
    private final Progress progress;
    private final Consumer<QuorumStatus.Peer> handOver;

    /** When each change that is still wanted was last tried. */
    private final Map<SeatChange, Long> triedAtNanos = new HashMap<>();

    private Optional<Attempt> attempt = Optional.empty();

    Reseating(RaftHost host, ImageFeed feed, Progress progress, Consumer<QuorumStatus.Peer> handOver) {
        this.host = host;
        this.feed = feed;
        this.progress = progress;
        this.handOver = handOver;
    }

    void step() {
        GroupView group = GroupView.of(host);
        long term = group.division().getInfo().getCurrentTerm();
        if (attempt.isPresent()
                && attempt.get().term() == term
                && !attempt.get().reply().isDone()) {
            return;
        }
        attempt.ifPresent(this::conclude);
        attempt = Optional.empty();
        if (!group.division().getInfo().isLeaderReady() || !isSettled(group)) {
            return;
        }
        ClusterImage image = feed.image();
        if (!image.isFormed()) {
            return;
        }
        // Read after the image, so that a node without lag has all that the image shows.
        long appliedIndex = progress.index();
        List<QuorumStatus.Peer> members = group.members();
        List<Seat> seats =
                members.stream().map(peer -> seatOf(peer, appliedIndex)).toList();
        var seating =
                new Seating(image, seats, host.roster().nodeId(group.division().getId()));
        choose(seating).ifPresent(change -> begin(change, group, members, image));
    }

    private static boolean isSettled(GroupView group) {
        return group.configuration().getPreviousPeers().isEmpty()
                && group.configuration().getLogEntryIndex()
                        <= group.division().getRaftLog().getLastCommittedIndex();
    }

    private static Seat seatOf(QuorumStatus.Peer peer, long appliedIndex) {
        boolean answers = peer.silentMs() != GroupView.UNKNOWN && peer.silentMs() < MAX_SILENCE_MS;
        return new Seat(peer.nodeId(), peer.votes(), answers, Math.max(0, appliedIndex - peer.commitIndex()));
    }

    /** Outsiders take turns, so that one that never answers keeps no other out. */
    private Optional<SeatChange> choose(Seating seating) {
        long nowNanos = System.nanoTime();
        List<SeatChange> wanted = new ArrayList<>();
        seating.next().ifPresent(wanted::add);
        seating.outsiders().stream()
                .map(nodeId -> new SeatChange(Kind.ADD_LISTENER, nodeId))
                .sorted(Comparator.comparingLong(change -> -sinceTried(change, nowNanos)))
                .forEach(wanted::add);
        triedAtNanos.keySet().retainAll(wanted);
        return wanted.stream()
                .filter(change -> sinceTried(change, nowNanos)
                        >= (change.kind() == Kind.MAKE_LEADER ? HAND_OVER_RETRY_NANOS : RETRY_NANOS))
                .findFirst();
    }

    private long sinceTried(SeatChange change, long nowNanos) {
        Long atNanos = triedAtNanos.get(change);
        return atNanos == null ? Long.MAX_VALUE : nowNanos - atNanos;
    }

    private void begin(SeatChange change, GroupView group, List<QuorumStatus.Peer> members, ClusterImage image) {
        RatisRepairs.finishAdditions(group.division());
        if (change.kind() == Kind.MAKE_LEADER) {
            members.stream().filter(peer -> peer.nodeId() == change.nodeId()).forEach(handOver);
            triedAtNanos.put(change, System.nanoTime());
            return;
        }
        List<RaftPeer> peers = new ArrayList<>();
        for (QuorumStatus.Peer peer : members) {
            boolean changes = peer.nodeId() == change.nodeId();
            if (!changes || change.kind() != Kind.REMOVE) {
                boolean votes = changes ? change.kind() == Kind.PROMOTE : peer.votes();
                peers.add(Roster.peer(Roster.peerId(peer.directoryId()), peer.address(), votes));
            }
        }
        if (change.kind() == Kind.ADD_LISTENER) {
            ClusterNode node = Objects.requireNonNull(image.node(change.nodeId()));
            peers.add(Roster.peer(
                    Roster.peerId(node.directoryId()), node.addresses().raft(), false));
        }
        attempt = Optional.of(new Attempt(change, group.division().getInfo().getCurrentTerm(), propose(group, peers)));
    }

    private CompletableFuture<RaftClientReply> propose(GroupView group, List<RaftPeer> peers) {
        RaftConfiguration current = group.configuration();
        var arguments = SetConfigurationRequest.Arguments.newBuilder()
                .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                .setServersInCurrentConf(List.copyOf(current.getAllPeers(RaftPeerRole.FOLLOWER)))
                .setListenersInCurrentConf(List.copyOf(current.getAllPeers(RaftPeerRole.LISTENER)))
                .setServersInNewConf(inRole(peers, RaftPeerRole.FOLLOWER))
                .setListenersInNewConf(inRole(peers, RaftPeerRole.LISTENER))
                .build();
        var member = group.division().getMemberId();
        try {
            return host.server()
                    .setConfigurationAsync(new SetConfigurationRequest(
                            ClientId.randomId(), member.getPeerId(), member.getGroupId(), 0, arguments));
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private static List<RaftPeer> inRole(List<RaftPeer> peers, RaftPeerRole role) {
        return peers.stream().filter(peer -> peer.getStartupRole() == role).toList();
    }

    /** Whatever the outcome, the next decision is made on the configuration that there then is. */
    private void conclude(Attempt ended) {
        SeatChange change = ended.change();
        RatisRepairs.finishAdditions(host.division());
        Object failure = ended.reply()
                .<Object>handle((reply, thrown) -> thrown != null ? thrown : reply.getException())
                .getNow("the term has ended");
        if (failure != null) {
            LOG.debug("{} was not made: {}", change, failure);
            triedAtNanos.put(change, System.nanoTime());
            return;
        }
        LOG.info(
                "Node {} {}; the voters are {}",
                change.nodeId(),
                switch (change.kind()) {
                    case ADD_LISTENER -> "now follows the metadata log";
                    case PROMOTE -> "has been given a vote";
                    case DEMOTE -> "no longer votes";
                    case REMOVE -> "no longer follows the metadata log";
                    case MAKE_LEADER -> "leads";
                },
                GroupView.of(host).voters());
    }
}
