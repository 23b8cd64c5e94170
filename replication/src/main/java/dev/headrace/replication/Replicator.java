package dev.headrace.replication;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.PartitionState;
import dev.headrace.protocol.PartitionId;
import dev.headrace.storage.Log;
import dev.headrace.storage.LogStore;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives each replica the part in replication that the metadata says it has. The replication loop owns it. */
final class Replicator implements Ticker.Busy {
    private static final int TICKS_BETWEEN_DAMAGE_REPORTS = 10;

    private final Surroundings around;
    private final Proposer proposer;
    private final Inbound inbound;
    private final Map<PartitionId, Leading> leadings = new LinkedHashMap<>();
    private final Map<Integer, PeerFeed> feeds = new TreeMap<>();
    private final Set<Replica> damaged = new LinkedHashSet<>();
    private int ticks;
    private boolean stopped;

    Replicator(
            Cluster cluster, LogStore store, Surroundings around, Function<PartitionId, @Nullable Replica> replicas) {
        this.around = around;
        this.proposer = new Proposer(cluster, around);
        this.inbound = new Inbound(store, around, replicas);
    }

    /** {@code changed} and {@code dropped} are this node's replicas that differ from the image before. */
    void see(ClusterImage image, Collection<Replica> changed, Collection<Replica> dropped) {
        if (stopped) {
            return;
        }
        ClusterImage before = around.image();
        around.see(image);
        if (!before.isFormed()) {
            around.peers().accept(inbound::newListener);
        }
        for (Replica replica : dropped) {
            closeLeading(replica.id());
            inbound.forget(replica);
            damaged.remove(replica);
        }
        changed.forEach(this::reconcile);
        inbound.imageChanged();
        for (int nodeId : List.copyOf(feeds.keySet())) {
            if (image.node(nodeId) == null) {
                Objects.requireNonNull(feeds.remove(nodeId)).hangUp();
            }
        }
        boolean peersChanged = false;
        for (ClusterNode node : image.nodes()) {
            PeerFeed feed = feeds.get(node.id());
            if (feed != null && !node.equals(before.node(node.id()))) {
                feed.update(node);
                peersChanged = true;
            }
        }
        if (peersChanged) {
            leadings.forEach((id, leading) -> updateIfCurrent(leading, image.partition(id)));
        }
    }

    void reconcile(Replica replica) {
        PartitionState state = around.image().partition(replica.id());
        if (stopped || state == null) {
            return;
        }
        if (replica.isRetired()) {
            // Its successor, if it has one, may already lead.
            Leading last = leadings.get(replica.id());
            if (last != null && last.leader().hasEnded()) {
                closeLeading(replica.id());
            }
            return;
        }
        PartitionLeader leader = replica.leader();
        boolean leads = leader != null && leader.epoch() == state.leaderEpoch() && !leader.hasEnded();
        Leading leading = leadings.get(replica.id());
        boolean alone = state.replicas().size() == 1;
        if (leading != null && (alone || !leads || !leading.leader().equals(leader))) {
            closeLeading(replica.id());
            leading = null;
        }
        if (leader != null && leads && alone) {
            replica.onLogChange(() -> {});
            leader.followersAt(Replicated.initially(state));
        } else if (leader != null && leads && leading == null) {
            leading = new Leading(leader, state, around, proposer, this::feed);
            leadings.put(replica.id(), leading);
            replica.onLogChange(leading.wake());
        }
        if (leading != null) {
            leading.update(state);
        }
        inbound.update(replica);
        if (needsDamageReport(replica) && damaged.add(replica)) {
            proposer.reportDamage(replica.id());
            around.ticker().add(this);
        }
    }

    private static void updateIfCurrent(Leading leading, @Nullable PartitionState state) {
        if (state != null && state.leaderEpoch() == leading.leader().epoch()) {
            leading.update(state);
        }
    }

    private void closeLeading(PartitionId id) {
        Leading leading = leadings.remove(id);
        if (leading != null) {
            leading.close();
        }
    }

    private PeerFeed feed(int nodeId) {
        return feeds.computeIfAbsent(nodeId, id -> new PeerFeed(around.node(id), around));
    }

    private boolean needsDamageReport(Replica replica) {
        PartitionState state = around.image().partition(replica.id());
        int self = around.nodeId();
        return state != null
                && replica.log().damage() != null
                && !state.isOnlyCopy(self)
                && (state.isCandidate(self) || state.lastMembers().contains(self));
    }

    @Override
    public boolean tick() {
        damaged.removeIf(replica -> stopped || !needsDamageReport(replica));
        if (++ticks % TICKS_BETWEEN_DAMAGE_REPORTS == 0) {
            damaged.forEach(replica -> proposer.reportDamage(replica.id()));
        }
        return !damaged.isEmpty();
    }

    ReplicaReport report(Replica replica) {
        List<ReplicaReport.FollowerLag> followers = new ArrayList<>();
        Leading leading = leadings.get(replica.id());
        if (leading != null) {
            leading.followers()
                    .forEach(follower ->
                            followers.add(new ReplicaReport.FollowerLag(follower.nodeId(), follower.storedOffset())));
        }
        Log log = replica.log();
        var offsets = new ReplicaReport.Offsets(log.startOffset(), log.committedOffset(), log.endOffset());
        return new ReplicaReport(
                replica.id(),
                replica.leader() != null,
                replica.state().leaderEpoch(),
                offsets,
                log.damage(),
                followers);
    }

    void stop() {
        stopped = true;
        List.copyOf(leadings.keySet()).forEach(this::closeLeading);
        feeds.values().forEach(PeerFeed::hangUp);
        inbound.stop();
    }
}
