package dev.headrace.server.lag;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.server.calls.ByLeader;
import dev.headrace.server.calls.CallFormat;
import dev.headrace.server.calls.Procedure;
import dev.headrace.server.filter.Filters;
import dev.headrace.server.groups.Coordinators.Here;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks partitions' leaders what lies after some offsets, and answers others. Any thread may call it. */
public final class LagLookup implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LagLookup.class);

    /** From a question's arrival, so that those which have queued cost little. After it no record is read. */
    private static final long WORK_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The partition is the view's, for a group that reads through one. */
    record Position(PartitionId partition, long offset) {}

    private record Found(Position position, Lag lag) {}

    private final Here here;
    private final Unread unread;
    private final Executor reader;
    private volatile boolean closed;

    /** @param reader one thread, where it may block on the disk, without holding up consumers */
    public LagLookup(Here here, Filters filters, Executor reader) {
        this.here = here;
        this.unread = new Unread(here.replicas(), filters);
        this.reader = reader;
        here.calls().serve(Procedure.LAG, this::answer);
    }

    /** Leaves out a position whose leader does not tell. */
    CompletableFuture<Map<Position, Lag>> of(Collection<Position> positions) {
        var lags = new ConcurrentHashMap<Position, Lag>();
        return ByLeader.ask(
                        here.cluster().image(),
                        positions,
                        Position::partition,
                        (node, led) -> ask(node, led)
                                .thenAccept(all -> all.forEach(found -> lags.put(found.position(), found.lag())))
                                .exceptionally(failure -> {
                                    LOG.debug("Node {} did not measure lag", node.id(), failure);
                                    return null;
                                }))
                .thenApply(done -> lags);
    }

    private CompletableFuture<List<Found>> ask(ClusterNode node, List<Position> positions) {
        if (node.id() == here.cluster().localNodeId()) {
            return measure(positions);
        }
        byte[] question = CallFormat.GENERAL
                .encoder()
                .list(positions, (out, each) -> out.partition(each.partition()).int64(each.offset()))
                .finish();
        return here.calls()
                .call(node, Procedure.LAG, question)
                .thenApply(answer -> CallFormat.GENERAL.decode(
                        answer,
                        in -> in.list(each -> new Found(
                                new Position(each.partition(), each.int64()), new Lag(each.int64(), each.int64())))));
    }

    private CompletableFuture<byte[]> answer(byte[] question) {
        return measure(CallFormat.GENERAL.decode(
                        question, in -> in.list(each -> new Position(each.partition(), each.int64()))))
                .thenApply(all -> CallFormat.GENERAL
                        .encoder()
                        .list(
                                all,
                                (out, found) -> out.partition(found.position().partition())
                                        .int64(found.position().offset())
                                        .int64(found.lag().records())
                                        .int64(found.lag().ageMs()))
                        .finish());
    }

    private CompletableFuture<List<Found>> measure(List<Position> positions) {
        long arrivedNanos = System.nanoTime();
        return CompletableFuture.supplyAsync(() -> measure(new ArrayList<>(positions), arrivedNanos), reader);
    }

    private List<Found> measure(List<Position> positions, long arrivedNanos) {
        // So that it is not always the same ones for which time runs out.
        Collections.shuffle(positions);
        var found = new ArrayList<Found>();
        for (Position position : positions) {
            if (closed) {
                break;
            }
            try {
                found.add(new Found(position, unread.after(position, System.nanoTime() - arrivedNanos < WORK_NANOS)));
            } catch (Refusal | OffsetOutOfRangeException | IOException e) {
                LOG.debug("The lag in {} cannot be measured", position.partition(), e);
            }
        }
        return found;
    }

    /** Before its reader is closed, whose late tasks run on the loop that gives them. */
    @Override
    public void close() {
        closed = true;
    }
}
