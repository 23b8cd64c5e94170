package dev.headrace.cluster.member;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.command.ElectLeaders;
import dev.headrace.cluster.command.VacateLeaderships;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.protocol.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes leaderships off nodes that are out of service, and returns them to each partition's first replica, a few
 * partitions at a time. The control loop owns it.
 */
final class PreferredLeaders {
    /** A node gets nothing back until it has stayed alive this long, so one that keeps failing disturbs little. */
    static final long STEADY_MS = 5000;

    static final long STEP_MS = 500;
    static final int MAX_PER_STEP = 200;
    /** A step looks at every partition, so a large cluster takes fewer. */
    private static final int PARTITIONS_PER_MS = 100;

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
        if (busy || loop.monotonicMs() < nextStepMs || image.equals(balanced)) {
            return;
        }
        nextStepMs = loop.monotonicMs() + STEP_MS + image.partitionCount() / PARTITIONS_PER_MS;
        Command<?> step = nextStep(image);
        if (step != null) {
            busy = true;
            // Whatever the outcome, the next step starts from the image.
            var unused = log.append(step).whenCompleteAsync((committed, failure) -> busy = false, loop);
        }
    }

    private @Nullable Command<?> nextStep(ClusterImage image) {
        boolean returning = image.settings().get(ClusterSettings.AUTO_LEADER_REBALANCE_ENABLE);
        boolean anyOutOfService = image.nodes().stream()
                .anyMatch(node -> !image.standing(node.id()).isInService());
        List<ElectLeaders.Election> elections = new ArrayList<>();
        boolean anyDisplaced = false;
        for (Topic topic : image.topics()) {
            for (int index = 0; index < topic.partitions().size() && elections.size() < MAX_PER_STEP; index++) {
                PartitionState state = topic.partitions().get(index);
                if (anyOutOfService && VacateLeaderships.isDue(state, image)) {
                    return new VacateLeaderships(state.leader());
                }
                if (returning && isDisplaced(state, image)) {
                    anyDisplaced = true;
                    if (isSteady.test(state.preferredLeader())) {
                        elections.add(ElectLeaders.Election.ofPreferred(topic.partitionId(index), image));
                    }
                }
            }
        }
        if (!anyDisplaced) {
            balanced = image;
        }
        return elections.isEmpty() ? null : new ElectLeaders(elections);
    }

    /** A first replica that a move is about to demote gets nothing back. */
    private static boolean isDisplaced(PartitionState state, ClusterImage image) {
        int preferred = state.preferredLeader();
        return state.leader() != preferred
                && state.intendedReplicas().get(0) == preferred
                && state.isInSyncAndVerified(preferred)
                && image.isServing(preferred);
    }
}
