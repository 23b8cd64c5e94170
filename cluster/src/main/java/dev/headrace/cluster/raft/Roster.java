package dev.headrace.cluster.raft;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.MetadataLog.Leadership;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.jspecify.annotations.Nullable;

/**
 * Which node each Raft peer is, and where to dial it. The addresses in Ratis's own configuration are never used: a node
 * that has moved may be needed for the very commit that would record its move. Any thread may call this.
 */
final class Roster {
    /**
     * What is known of one node.
     *
     * @param node as the newest image that had it
     * @param address that image's, unless the node has given another since
     */
    private record Entry(ClusterNode node, Endpoint address) {}

    private final Supplier<ClusterImage> images;
    private final Map<RaftPeerId, Entry> entries = new HashMap<>();
    private final Map<RaftPeerId, Integer> departed = new HashMap<>();
    private final Set<RaftPeerId> moved = new LinkedHashSet<>();
    private ClusterImage seen = ClusterImage.EMPTY;

    /** Just after a start, the supplier's images are older than the stored one. */
    Roster(List<ClusterNode> founders, ClusterImage stored, Supplier<ClusterImage> images) {
        this.images = images;
        founders.forEach(this::learn);
        learn(stored);
    }

    /** An emptied directory gets a new id, so it can never vote in its old name. */
    static RaftPeerId peerId(Uuid directoryId) {
        return RaftPeerId.valueOf(directoryId.toString());
    }

    static RaftPeer peer(RaftPeerId id, Endpoint address, boolean votes) {
        return RaftPeer.newBuilder()
                .setId(id)
                .setAddress(address.toString())
                .setStartupRole(votes ? RaftPeerRole.FOLLOWER : RaftPeerRole.LISTENER)
                .build();
    }

    /** The address holds until the image next gives one for that node. A stranger's is ignored. */
    synchronized void locate(Uuid directoryId, Endpoint address) {
        follow();
        Entry known = entries.get(peerId(directoryId));
        if (known != null) {
            put(new Entry(known.node(), address));
        }
    }

    synchronized int nodeId(@Nullable RaftPeerId peer) {
        follow();
        Entry entry = entries.get(peer);
        return entry != null ? entry.node().id() : departed.getOrDefault(peer, Leadership.UNKNOWN);
    }

    synchronized @Nullable Endpoint address(RaftPeerId peer) {
        follow();
        Entry entry = entries.get(peer);
        return entry == null ? null : entry.address();
    }

    synchronized boolean hasDeparted(RaftPeerId peer) {
        follow();
        return departed.containsKey(peer);
    }

    /** The peers whose addresses have become known or changed since the last call. */
    synchronized List<RaftPeer> takeMoved() {
        follow();
        List<RaftPeer> peers = new ArrayList<>();
        for (RaftPeerId id : moved) {
            Entry entry = entries.get(id);
            if (entry != null) {
                peers.add(peer(id, entry.address(), true));
            }
        }
        moved.clear();
        return peers;
    }

    private void follow() {
        ClusterImage image = images.get();
        if (!image.equals(seen)) {
            seen = image;
            learn(image);
        }
    }

    private void learn(ClusterImage image) {
        image.nodes().forEach(this::learn);
        for (Departure departure : image.departures()) {
            departed.put(peerId(departure.directoryId()), departure.nodeId());
        }
    }

    private void learn(ClusterNode node) {
        Entry known = entries.get(peerId(node.directoryId()));
        Endpoint address = node.addresses().raft();
        if (known == null) {
            put(new Entry(node, address));
        } else if (node.epoch() >= known.node().epoch()) {
            boolean news = node.incarnation() != known.node().incarnation()
                    || !address.equals(known.node().addresses().raft());
            put(new Entry(node, news ? address : known.address()));
        }
    }

    private void put(Entry entry) {
        RaftPeerId id = peerId(entry.node().directoryId());
        Entry before = entries.put(id, entry);
        if (before == null || !before.address().equals(entry.address())) {
            moved.add(id);
        }
    }
}
