package dev.headrace.server.steering;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.server.calls.ByLeader;
import dev.headrace.server.calls.CallFormat;
import dev.headrace.server.calls.Procedure;
import dev.headrace.server.groups.Coordinators.Here;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks partitions' leaders for their first offsets at or after a time, and answers others. Any thread may call it. */
final class TimeLookup {
    private static final Logger LOG = LoggerFactory.getLogger(TimeLookup.class);

    private record Question(long timeMs, List<PartitionId> partitions) {}

    private record Found(PartitionId partition, long offset) {}

    private final Here here;
    private final Executor disk;

    TimeLookup(Here here, Executor disk) {
        this.here = here;
        this.disk = disk;
        here.calls().serve(Procedure.OFFSETS_AT_TIME, this::answer);
    }

    /** Gives the end of a log that has no such record, and leaves out a partition whose leader does not tell. */
    CompletableFuture<Map<PartitionId, Long>> offsetsAt(long timeMs, Collection<PartitionId> partitions) {
        var offsets = new ConcurrentHashMap<PartitionId, Long>();
        return ByLeader.ask(
                        here.cluster().image(),
                        partitions,
                        id -> id,
                        (node, led) -> ask(node, new Question(timeMs, led))
                                .thenAccept(
                                        all -> all.forEach(found -> offsets.put(found.partition(), found.offset()))))
                .thenApply(done -> offsets);
    }

    private CompletableFuture<List<Found>> ask(ClusterNode node, Question question) {
        if (node.id() == here.cluster().localNodeId()) {
            return CompletableFuture.supplyAsync(() -> lookUp(question), disk);
        }
        byte[] content = CallFormat.GENERAL
                .encoder()
                .int64(question.timeMs())
                .list(question.partitions(), Encoder::partition)
                .finish();
        return here.calls()
                .call(node, Procedure.OFFSETS_AT_TIME, content)
                .thenApply(answer -> CallFormat.GENERAL.decode(
                        answer, in -> in.list(each -> new Found(each.partition(), each.int64()))))
                .exceptionally(failure -> {
                    LOG.debug("Node {} did not look up a time", node.id(), failure);
                    return List.of();
                });
    }

    private CompletableFuture<byte[]> answer(byte[] content) {
        Question question =
                CallFormat.GENERAL.decode(content, in -> new Question(in.int64(), in.list(Decoder::partition)));
        return CompletableFuture.supplyAsync(
                () -> CallFormat.GENERAL
                        .encoder()
                        .list(
                                lookUp(question),
                                (out, found) -> out.partition(found.partition()).int64(found.offset()))
                        .finish(),
                disk);
    }

    private List<Found> lookUp(Question question) {
        var found = new ArrayList<Found>();
        for (PartitionId id : question.partitions()) {
            PartitionLeader leader =
                    here.replicas().leader(here.replicas().image().storedIn(id));
            try {
                if (leader != null && leader.knowsEnd()) {
                    leader.checkServing();
                    // Read first, so that a record which arrives during the search is not passed over.
                    long end = leader.highWatermark();
                    found.add(new Found(
                            id,
                            leader.firstAtOrAfter(question.timeMs())
                                    .map(match -> match.offset())
                                    .orElse(end)));
                }
            } catch (Refusal | IOException e) {
                LOG.warn("A seek could not look up its time in {}: {}", id, e.getMessage());
            }
        }
        return found;
    }
}
