package dev.headrace.replication;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.protocol.peer.Peers;
import java.util.Objects;
import java.util.concurrent.Executor;

/** What everything on the replication loop shares, the metadata as that loop has last seen it included. */
final class Surroundings {
    private final int nodeId;
    private final Peers peers;
    private final Executor disk;
    private final Mailbox mailbox;
    private final Ticker ticker;
    private final Throttle throttle;
    private ClusterImage image = ClusterImage.EMPTY;
    private long incarnation = -1;
    private int lagTicks;
    private long nextStreamId;

    Surroundings(int nodeId, Peers peers, Executor disk) {
        this.nodeId = nodeId;
        this.peers = peers;
        this.disk = disk;
        this.mailbox = new Mailbox(peers.loop());
        this.ticker = new Ticker(peers.loop());
        this.throttle = new Throttle(peers.loop());
    }

    void see(ClusterImage next) {
        image = next;
        ClusterNode self = next.node(nodeId);
        if (incarnation < 0 && self != null) {
            incarnation = self.incarnation();
        }
        lagTicks = Ticker.ticksIn(next.settings().get(ClusterSettings.REPLICA_LAG_TIME_MAX_MS));
        throttle.setRate(next.settings().get(ClusterSettings.REPLICA_CATCH_UP_BYTES_PER_SECOND));
    }

    int nodeId() {
        return nodeId;
    }

    /** Names this run of the process. The first image has its registration, unless the node has left since. */
    long incarnation() {
        return incarnation;
    }

    ClusterImage image() {
        return image;
    }

    ClusterNode node(int id) {
        return Objects.requireNonNull(image.node(id), "a replica on a node that does not exist");
    }

    Peers peers() {
        return peers;
    }

    Executor disk() {
        return disk;
    }

    Mailbox mailbox() {
        return mailbox;
    }

    Ticker ticker() {
        return ticker;
    }

    Throttle throttle() {
        return throttle;
    }

    /** How long a replica may lag before it is given up on. */
    int lagTicks() {
        return lagTicks;
    }

    long nextStreamId() {
        return ++nextStreamId;
    }
}
