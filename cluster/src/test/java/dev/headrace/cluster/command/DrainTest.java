package dev.headrace.cluster.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Standing;
import dev.headrace.protocol.PartitionId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class DrainTest extends NodeStory {
    private DrainForDiskErrors selfDrain(int nodeId, int max) {
        return new DrainForDiskErrors(nodeId, image().node(nodeId).incarnation(), max);
    }

    @Test
    void aDrainedNodeSharesOutItsLeadershipsAndStaysInSync() {
        create("orders", false, Map.of(), Collections.nCopies(4, List.of(1, 2, 3)));

        done(new DrainNode(1));

        List<PartitionState> partitions = image().topic("orders").partitions();
        assertThat(partitions).extracting(PartitionState::leader).containsExactly(2, 3, 2, 3);
        assertThat(partitions).extracting(PartitionState::leaderEpoch).containsOnly(1);
        assertThat(partitions).extracting(PartitionState::inSync).containsOnly(List.of(1, 2, 3));
        changesNothing(new DrainNode(1));
    }

    @Test
    void itLeadsOnWhereNoOtherReplicaCan() {
        PartitionId single = create("single", 1);
        PartitionId unverified = create("unverified", 1, 2);
        PartitionId bothDrained = create("both", 1, 3);
        crashAndRestart(2);
        done(new DrainNode(3));

        done(new DrainNode(1));

        assertThat(List.of(single, unverified, bothDrained))
                .allMatch(id -> state(id).leader() == 1);

        done(new ResumeNode(3));
        done(new VacateLeaderships(1));

        assertThat(state(bothDrained).leader()).isEqualTo(3);
    }

    @Test
    void aDrainOutlastsARestartAndEndsWithResume() {
        done(new DrainNode(1));
        die(1);
        restart(1);
        assertThat(image().isServing(1)).isFalse();

        done(new ResumeNode(1));

        assertThat(image().standing(1)).isEqualTo(Standing.ORDINARY);
        changesNothing(new ResumeNode(1));
    }

    @Test
    void theLastNodeInServiceAndAnUnknownOneAreRefused() {
        die(2, 3, 4);
        done(new DrainNode(5));

        refused(new DrainNode(1), Errors.POLICY_VIOLATION, "No other node is in service");
        refused(selfDrain(1, 5), Errors.POLICY_VIOLATION, "No other node is in service");
        refused(new DrainNode(9), Errors.BROKER_ID_NOT_REGISTERED, "no node 9");
        refused(new ResumeNode(9), Errors.BROKER_ID_NOT_REGISTERED, "no node 9");
    }

    @Test
    void onlySoManyNodesDrainThemselves() {
        PartitionId id = create("orders", 1, 2, 3);
        done(new DrainNode(5));
        done(selfDrain(1, 1));
        assertThat(state(id).leader()).isEqualTo(2);
        changesNothing(selfDrain(1, 1));

        refused(selfDrain(2, 1), Errors.POLICY_VIOLATION, "node.self.drain.max", "node drain 2");

        done(new ResumeNode(1));
        done(selfDrain(2, 1));
        assertThat(image().standing(2).drain()).isEqualTo(Standing.Drain.DISK_ERRORS);
    }

    @Test
    void anEarlierRunCannotDrainTheNode() {
        DrainForDiskErrors late = selfDrain(1, 1);
        restart(1);

        assertThat(commit(late)).isEqualTo(Outcome.STALE);
    }
}
