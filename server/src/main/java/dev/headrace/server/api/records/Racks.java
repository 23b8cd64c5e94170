package dev.headrace.server.api.records;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.replication.Replicas;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a reader that names its rack reads on this node, or is referred to another (KIP-392).
 *
 * <p>A follower that will not serve such a reader names the leader as its preferred replica, and gives no error. After
 * {@code NOT_LEADER_OR_FOLLOWER}, librdkafka 2.0 stays on the follower for five minutes; after {@code
 * OFFSET_OUT_OF_RANGE}, a client that takes this node for the leader resets its position.
 */
public final class Racks {
    static final int NOBODY = -1;

    private final Replicas replicas;
    private final Leaders leaders;
    private final int nodeId;
    private final BooleanSupplier inTouch;

    /** {@code inTouch} says whether this node's metadata, and so its pauses and rules, can be taken as current. */
    public Racks(Replicas replicas, int nodeId, BooleanSupplier inTouch) {
        this.replicas = replicas;
        this.leaders = new Leaders(replicas);
        this.nodeId = nodeId;
        this.inTouch = inTouch;
    }

    Leaders leaders() {
        return leaders;
    }

    /** For one fetch. The rack is empty if the reader names none. */
    Choice choiceFor(String rack, String listener) {
        return new Choice(rack, listener);
    }

    /** One thread has it at a time. */
    final class Choice {
        private final String rack;
        private final String listener;
        private final boolean local;
        private final boolean usesFollowers;

        private Choice(String rack, String listener) {
            this.rack = rack;
            this.listener = listener;
            ClusterImage image = replicas.image();
            this.local = !rack.isEmpty() && isInRack(image.node(nodeId));
            this.usesFollowers = !rack.isEmpty()
                    && !image.settings()
                            .get(ClusterSettings.REPLICA_SELECTOR_CLASS)
                            .isEmpty()
                    && inTouch.getAsBoolean();
        }

        private boolean isInRack(@Nullable ClusterNode node) {
            return node != null && rack.equals(node.rack());
        }

        /**
         * The copy that the reader may read here, or null if it is to go {@linkplain #leaderOf back to the leader}.
         *
         * @throws Refusal if this node has nothing to do with the reader
         */
        @Nullable
        ReadableReplica replicaFor(FetchTarget target) {
            if (local) {
                PartitionId id = leaders.stored(target.partition());
                PartitionState state = replicas.image().partition(id);
                if (state != null && isLedElsewhere(state)) {
                    Leaders.checkEpoch(target.knownEpoch(), state.leaderEpoch());
                    return usesFollowers ? replicas.follower(id) : null;
                }
            }
            return ReadableReplica.of(leaders.require(target.partition(), target.knownEpoch()));
        }

        /** The other node that leads the partition, or {@link #NOBODY}. */
        int leaderOf(FetchTarget target) {
            PartitionState state = replicas.image().partition(leaders.stored(target.partition()));
            return state != null && isLedElsewhere(state) ? state.leader() : NOBODY;
        }

        private boolean isLedElsewhere(PartitionState state) {
            return state.hasLeader() && state.leader() != nodeId;
        }

        /** A follower in the reader's rack that has offered to serve it from this offset, or {@link #NOBODY}. */
        int followerFor(ReadableReplica leading, long offset) {
            if (!usesFollowers || local || offset > leading.highWatermark()) {
                return NOBODY;
            }
            ClusterImage image = replicas.image();
            PartitionState state = image.partition(leading.id());
            PartitionLeader leader = replicas.leader(leading.id());
            if (state == null || leader == null) {
                return NOBODY;
            }
            for (int follower : state.replicas()) {
                ClusterNode node = image.node(follower);
                if (node != null
                        && isInRack(node)
                        && node.isAlive()
                        && node.clientEndpoint(listener) != null
                        && state.isInSyncAndVerified(follower)
                        && leader.isOfferedBy(follower, offset)) {
                    return follower;
                }
            }
            return NOBODY;
        }
    }
}
