package dev.headrace.replication;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.command.ChangeInSync;
import dev.headrace.cluster.command.HandOver;
import dev.headrace.cluster.command.ReportDamage;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Submits what this node's replicas ask of the metadata, many partitions to a command. Replies are not read: a command
 * that seems to have failed may still commit, so each replica watches the image, and asks again until it changes. The
 * replication loop owns it.
 */
final class Proposer {
    private static final int MAX_PARTITIONS_PER_COMMAND = ChangeInSync.MAX_CHANGES;
    private static final Logger LOG = LoggerFactory.getLogger(Proposer.class);

    private final Cluster cluster;
    private final Surroundings around;
    private final Runnable submitSoon;
    private final List<ChangeInSync.Change> changes = new ArrayList<>();
    private final List<HandOver.Led> handOvers = new ArrayList<>();
    private final List<PartitionId> damaged = new ArrayList<>();

    Proposer(Cluster cluster, Surroundings around) {
        this.cluster = cluster;
        this.around = around;
        this.submitSoon = around.mailbox().coalesced(this::submitAll);
    }

    void changeInSync(ChangeInSync.Change change) {
        LOG.debug("Proposing in-sync set {} for partition {}", change.inSync(), change.partition());
        changes.add(change);
        submitSoon.run();
    }

    void handOver(PartitionId partition, PartitionState state) {
        LOG.warn("Handing over partition {}: this node's disk has stalled, or it cannot reach the replicas", partition);
        handOvers.add(new HandOver.Led(partition, state.leaderEpoch(), state.partitionEpoch()));
        submitSoon.run();
    }

    void reportDamage(PartitionId partition) {
        damaged.add(partition);
        submitSoon.run();
    }

    private void submitAll() {
        long incarnation = around.incarnation();
        submit(damaged, some -> new ReportDamage(around.nodeId(), incarnation, some));
        submit(handOvers, HandOver::new);
        submit(changes, ChangeInSync::new);
    }

    private <T> void submit(List<T> items, Function<List<T>, Command<?>> command) {
        List<T> all = List.copyOf(items);
        items.clear();
        for (int from = 0; from < all.size(); from += MAX_PARTITIONS_PER_COMMAND) {
            List<T> some = all.subList(from, Math.min(all.size(), from + MAX_PARTITIONS_PER_COMMAND));
            CompletableFuture<?> unused = cluster.submit(command.apply(some)).whenComplete((reply, failure) -> {
                if (failure != null) {
                    LOG.debug("A proposal's outcome is unknown: {}", failure.getMessage());
                }
            });
        }
    }
}
