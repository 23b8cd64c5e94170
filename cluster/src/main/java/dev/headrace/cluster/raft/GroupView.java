package dev.headrace.cluster.raft;

import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.MetadataLog.Leadership;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.Uuid;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;

/**
 * One configuration of the group, in terms of nodes. While a change is under way, whoever votes before or after it is a
 * voter. A peer that this node's image has yet to show is left out.
 */
record GroupView(RaftServer.Division division, RaftConfiguration configuration, Roster roster) {
    static final long UNKNOWN = -1;

    static GroupView of(RaftHost host) {
        RaftServer.Division division = host.division();
        return new GroupView(division, division.getRaftConf(), host.roster());
    }

    boolean isLoneVoter() {
        return configuration.getAllPeers().size() == 1 && configuration.getPeer(division.getId()) != null;
    }

    Set<Integer> voters() {
        Set<Integer> ids = new TreeSet<>();
        configuration.getAllPeers().forEach(peer -> ids.add(roster.nodeId(peer.getId())));
        ids.remove(Leadership.UNKNOWN);
        return Collections.unmodifiableSet(ids);
    }

    /** By node id. */
    List<QuorumStatus.Peer> members() {
        Map<RaftPeerId, Long> commits = new HashMap<>();
        division.getCommitInfos()
                .forEach(each -> commits.put(RaftPeerId.valueOf(each.getServer().getId()), each.getCommitIndex()));
        Map<RaftPeerId, Long> silences = silencesMs();
        Set<RaftPeer> peers = new LinkedHashSet<>(configuration.getAllPeers());
        peers.addAll(configuration.getAllPeers(RaftPeerRole.LISTENER));
        List<QuorumStatus.Peer> members = new ArrayList<>();
        for (RaftPeer peer : peers) {
            RaftPeerId id = peer.getId();
            int nodeId = roster.nodeId(id);
            if (nodeId != Leadership.UNKNOWN) {
                members.add(new QuorumStatus.Peer(
                        nodeId,
                        Uuid.fromString(id.toString()),
                        addressOf(peer),
                        configuration.getPeer(id) != null,
                        commits.getOrDefault(id, UNKNOWN),
                        silences.getOrDefault(id, UNKNOWN)));
            }
        }
        members.sort(Comparator.comparingInt(QuorumStatus.Peer::nodeId));
        return List.copyOf(members);
    }

    /** The image keeps no address of a departed node. */
    private Endpoint addressOf(RaftPeer peer) {
        Endpoint known = roster.address(peer.getId());
        if (known != null) {
            return known;
        }
        String stored = peer.getAddress();
        int colon = stored.lastIndexOf(':');
        return new Endpoint(
                stored.substring(0, colon).replace("[", "").replace("]", ""),
                Integer.parseInt(stored.substring(colon + 1)));
    }

    private Map<RaftPeerId, Long> silencesMs() {
        RoleInfoProto role = division.getInfo().getRoleInfoProto();
        Map<RaftPeerId, Long> silences = new HashMap<>(Map.of(division.getId(), 0L));
        for (ServerRpcProto heard : role.hasFollowerInfo()
                ? List.of(role.getFollowerInfo().getLeaderInfo())
                : role.getLeaderInfo().getFollowerInfoList()) {
            if (!heard.getId().getId().isEmpty()) {
                silences.put(RaftPeerId.valueOf(heard.getId().getId()), heard.getLastRpcElapsedTimeMs());
            }
        }
        return silences;
    }
}
