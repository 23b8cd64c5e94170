package dev.headrace.server.groups;

import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.runtime.CoordinatorLog;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.Replicas;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Tells a coordinator which partitions of its topic this node leads. Its owner's monitor guards it. */
public final class LedPartitions {
    /** Begins a leader epoch. */
    public interface Lead {
        void lead(int partition, int leaderEpoch, CoordinatorLog log);
    }

    private final Replicas replicas;
    private final Executor readers;
    private final Lead lead;
    private final IntConsumer resign;
    private final Map<Integer, Integer> epochByPartition = new HashMap<>();

    /** @param readers where loading may block on the disk */
    public LedPartitions(Replicas replicas, Executor readers, Lead lead, IntConsumer resign) {
        this.replicas = replicas;
        this.readers = readers;
        this.lead = lead;
        this.resign = resign;
    }

    /** Catches up with the replicas. The topic is null while it does not exist. */
    public void follow(@Nullable Topic topic) {
        if (topic != null) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                follow(index, replicas.leader(topic.partitionId(index)));
            }
        }
    }

    boolean leads(int partition, int leaderEpoch) {
        Integer led = epochByPartition.get(partition);
        return led != null && led == leaderEpoch;
    }

    private void follow(int index, @Nullable PartitionLeader leader) {
        if (leader == null) {
            if (epochByPartition.remove(index) != null) {
                resign.accept(index);
            }
        } else if (!leads(index, leader.epoch())) {
            epochByPartition.put(index, leader.epoch());
            lead.lead(index, leader.epoch(), new LeaderLog(leader, replicas, readers));
        }
    }
}
