package dev.headrace.cluster.member;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.command.ElectLeaders;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.protocol.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/** Returns leadership to each partition's first replica, a few partitions at a time. The control loop owns it. */
final class PreferredLeaders {
    /** A node gets nothing back until it has stayed alive this long, so one that keeps failing disturbs little. */
    static final long STEADY_MS = 5000;

    static final long STEP_MS = 1000;
    static final int MAX_PER_STEP = 200;

    private final MetadataLog log;
    private final Scheduler loop;
    private final IntPredicate isSteady;

    /** The last image in which there was nothing to return. */
    private ClusterImage balanced = ClusterImage.EMPTY;

    private long nextStepMs = Long.MIN_VALUE;
    private boolean busy;

    PreferredLeaders(MetadataLog log, Scheduler loop, IntPredicate isSteady) {
        this.log = log;
        this.loop = loop;
        this.isSteady = isSteady;
    }

    void tick() {
        ClusterImage image = log.image();
        if (busy
                || loop.monotonicMs() < nextStepMs
                || image.equals(balanced)
                || !image.settings().get(ClusterSettings.AUTO_LEADER_REBALANCE_ENABLE)) {
            return;
        }
        nextStepMs = loop.monotonicMs() + STEP_MS;
        List<ElectLeaders.Election> elections = nextStep(image);
        if (!elections.isEmpty()) {
            busy = true;
            // Whatever the outcome, the next step starts from the image.
            var unused = log.append(new ElectLeaders(elections))
                    .whenCompleteAsync((committed, failure) -> busy = false, loop);
        }
    }

    private List<ElectLeaders.Election> nextStep(ClusterImage image) {
        List<ElectLeaders.Election> elections = new ArrayList<>();
        boolean anyDisplaced = false;
        for (Topic topic : image.topics()) {
            for (int index = 0; index < topic.partitions().size() && elections.size() < MAX_PER_STEP; index++) {
                PartitionState state = topic.partitions().get(index);
                int preferred = state.preferredLeader();
                if (state.leader() != preferred && state.isInSyncAndVerified(preferred)) {
                    anyDisplaced = true;
                    if (isSteady.test(preferred)) {
                        elections.add(ElectLeaders.Election.ofPreferred(topic.partitionId(index), image));
                    }
                }
            }
        }
        if (!anyDisplaced) {
            balanced = image;
        }
        return elections;
    }
}
