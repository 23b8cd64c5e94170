package dev.headrace.server.groups;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.coordinator.claimed.LogBounds;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.Replicas;
import dev.headrace.server.calls.ByLeader;
import dev.headrace.server.calls.NodeCalls;
import dev.headrace.server.calls.Procedure;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks partitions' leaders where their logs begin and end, with one call to each node. A question is a topic id (16
 * bytes) and an index (4) for each partition. The answer has those that the node leads, each followed by its start and
 * end (8 each). Any thread may call it.
 */
public final class LeaderBounds implements LogBounds.Source {
    private static final int ID_BYTES = 2 * Long.BYTES + Integer.BYTES;
    private static final Logger LOG = LoggerFactory.getLogger(LeaderBounds.class);

    private final Cluster cluster;
    private final Replicas replicas;
    private final NodeCalls calls;

    public LeaderBounds(Cluster cluster, Replicas replicas, NodeCalls calls) {
        this.cluster = cluster;
        this.replicas = replicas;
        this.calls = calls;
    }

    @Override
    public CompletableFuture<Map<PartitionId, LogBounds>> of(Collection<PartitionId> partitions) {
        var found = new ConcurrentHashMap<PartitionId, LogBounds>();
        return ByLeader.ask(
                        cluster.image(),
                        partitions,
                        id -> id,
                        (node, led) -> ask(node, led).thenAccept(found::putAll))
                .thenApply(done -> found);
    }

    private CompletableFuture<Map<PartitionId, LogBounds>> ask(ClusterNode node, List<PartitionId> partitions) {
        if (node.id() == cluster.localNodeId()) {
            return CompletableFuture.completedFuture(here(partitions));
        }
        ByteBuffer question = ByteBuffer.allocate(partitions.size() * ID_BYTES);
        partitions.forEach(id -> put(question, id));
        return calls.call(node, Procedure.LOG_BOUNDS, question.array())
                .thenApply(LeaderBounds::read)
                .exceptionally(failure -> {
                    LOG.debug("Node {} did not tell its logs' bounds", node.id(), failure);
                    return Map.of();
                });
    }

    /** For {@link Procedure#LOG_BOUNDS}. */
    public CompletableFuture<byte[]> answer(byte[] question) {
        if (question.length % ID_BYTES != 0) {
            throw new UncheckedIOException(FormatException.damaged("it is cut short"));
        }
        var partitions = new ArrayList<PartitionId>();
        for (ByteBuffer in = ByteBuffer.wrap(question); in.hasRemaining(); ) {
            partitions.add(partition(in));
        }
        Map<PartitionId, LogBounds> found = here(partitions);
        ByteBuffer out = ByteBuffer.allocate(found.size() * (ID_BYTES + 2 * Long.BYTES));
        found.forEach((id, bounds) -> put(out, id).putLong(bounds.startOffset()).putLong(bounds.endOffset()));
        return CompletableFuture.completedFuture(out.array());
    }

    private Map<PartitionId, LogBounds> here(List<PartitionId> partitions) {
        var found = new HashMap<PartitionId, LogBounds>();
        for (PartitionId id : partitions) {
            PartitionLeader leader = replicas.leader(replicas.image().storedIn(id));
            if (leader != null && canTell(leader)) {
                found.put(id, new LogBounds(leader.startOffset(), leader.highWatermark()));
            }
        }
        return found;
    }

    /** An end that is too low would pull a start offset back. */
    private static boolean canTell(PartitionLeader leader) {
        try {
            leader.checkServing();
            return leader.knowsEnd();
        } catch (Refusal stopped) {
            return false;
        }
    }

    private static Map<PartitionId, LogBounds> read(byte[] answer) {
        var found = new HashMap<PartitionId, LogBounds>();
        for (ByteBuffer in = ByteBuffer.wrap(answer); in.hasRemaining(); ) {
            found.put(partition(in), new LogBounds(in.getLong(), in.getLong()));
        }
        return found;
    }

    private static ByteBuffer put(ByteBuffer out, PartitionId id) {
        return out.putLong(id.topicId().getMostSignificantBits())
                .putLong(id.topicId().getLeastSignificantBits())
                .putInt(id.index());
    }

    private static PartitionId partition(ByteBuffer in) {
        return new PartitionId(new Uuid(in.getLong(), in.getLong()), in.getInt());
    }
}
