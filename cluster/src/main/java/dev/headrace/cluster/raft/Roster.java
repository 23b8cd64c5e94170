package dev.headrace.cluster.raft;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.MetadataLog.Leadership;
import dev.headrace.cluster.forming.Founding;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.jspecify.annotations.Nullable;

/** The members of the Raft group, and where this run of the node dials them. */
record Roster(List<Seat> seats) {
    /** One member. */
    record Seat(int nodeId, Uuid directoryId, Endpoint address, boolean votes) {
        RaftPeerId peerId() {
            return Roster.peerId(directoryId);
        }

        /** A listener that is not told so at its start never leaves Ratis's starting state. */
        RaftPeer peer() {
            return RaftPeer.newBuilder()
                    .setId(peerId())
                    .setAddress(address.toString())
                    .setStartupRole(votes ? RaftPeerRole.FOLLOWER : RaftPeerRole.LISTENER)
                    .build();
        }
    }

    /**
     * Ratis dials the addresses that it is started with, whatever its log says. Each is the newest that is known: what
     * the node has just said, else what it last registered, else what it was founded with.
     */
    static Roster of(Founding founding, ClusterImage stored, Map<Uuid, Endpoint> current) {
        return new Roster(founding.command().founders().stream()
                .map(founder -> {
                    ClusterNode registered = stored.node(founder.id());
                    Endpoint last = (registered == null ? founder : registered)
                            .addresses()
                            .raft();
                    return new Seat(
                            founder.id(),
                            founder.directoryId(),
                            current.getOrDefault(founder.directoryId(), last),
                            founding.votes(founder.id()));
                })
                .toList());
    }

    /** An emptied directory gets a new id, so it can never vote in its old name. */
    static RaftPeerId peerId(Uuid directoryId) {
        return RaftPeerId.valueOf(directoryId.toString());
    }

    int voters() {
        return (int) seats.stream().filter(Seat::votes).count();
    }

    int nodeId(@Nullable RaftPeerId peer) {
        for (Seat seat : seats) {
            if (seat.peerId().equals(peer)) {
                return seat.nodeId();
            }
        }
        return Leadership.UNKNOWN;
    }
}
