package dev.headrace.cluster.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.command.Salvage.Loss;
import dev.headrace.cluster.command.Salvage.Risk;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.format.ImageFormat;
import dev.headrace.protocol.PartitionId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class SalvageTest {
    private static final Uuid TOPIC = new Uuid(7, 7);
    private static final long NOW_MS = 1_700_000_000_000L;

    @Test
    void noNumberThatTheOldClusterMayHaveHandedOutIsUsedAgain() throws FormatException {
        ClusterImage old = cluster(on(1, 2, 3)).withNextProducerId(5000);

        ClusterImage next = ImageFormat.decode(ImageFormat.encode(new Salvage(old, List.of(2)).image("new", 0)));

        assertThat(next.clusterId()).isEqualTo("new");
        assertThat(next.nextNodeId()).isEqualTo(6 + Salvage.NODE_IDS_SKIPPED);
        assertThat(next.nextProducerId()).isEqualTo(5000 + Salvage.PRODUCER_IDS_SKIPPED);
        assertThat(first(next).leaderEpoch()).isEqualTo(Salvage.LEADER_EPOCHS_SKIPPED);
        assertThat(next.departures())
                .allMatch(departure -> departure.reason() == Departure.Reason.SHUT_OUT)
                .map(Departure::nodeId)
                .containsExactly(1, 3, 4, 5);
    }

    @Test
    void aBackupThatIsRestoredAgainLaterGivesOtherProducerIds() {
        var salvage = new Salvage(cluster(on(1)), List.of(1));

        assertThat(salvage.image("second", NOW_MS + 1000).nextProducerId())
                .isGreaterThanOrEqualTo(salvage.image("first", NOW_MS).nextProducerId() + 1_000_000);
    }

    @Test
    void aLoneSurvivorLeadsEverythingAsItRegistersAndThePartitionsWantTheirReplicasBack() {
        ClusterImage old = cluster(on(1, 2, 3), on(4)).withStanding(2, Standing.ORDINARY.withLeaving(true));

        ClusterImage next = register(new Salvage(old, List.of(2)).image("new", NOW_MS), 2);

        assertThat(next.isServing(2)).isTrue();
        assertThat(next.topic(TOPIC).partitions()).allSatisfy(state -> {
            assertThat(state.leader()).isEqualTo(2);
            assertThat(state.replicas()).containsExactly(2);
            assertThat(state.minInSync()).isEqualTo(1);
        });
        assertThat(first(next).assignment().wantedReplicas()).isEqualTo(3);
    }

    @Test
    void withNodesKeptEveryLogIsComparedEvenWhereTheMetadataListsNone() {
        ClusterImage next = new Salvage(cluster(on(2, 5)), List.of(1, 2, 3)).image("new", NOW_MS);

        PartitionState state = first(register(register(next, 1), 2));

        assertThat(state.hasLeader()).isFalse();
        assertThat(state.candidates()).isEmpty();
        assertThat(state.lastMembers()).containsExactly(2, 1, 3);
        assertThat(state.intendedReplicas()).containsExactly(2);
    }

    @Test
    void thePartitionsAtRiskAreListedWithTheReason() {
        PartitionState behind = new PartitionDraft(on(1, 3, 4), cluster(on(1)), Map.of())
                .leave(1)
                .finish();
        ClusterImage old = cluster(on(1, 2, 3), on(1, 3, 4), behind, on(4, 5), on(5));

        assertThat(new Salvage(old, List.of(1, 2)).losses(Set.of(new PartitionId(TOPIC, 4))))
                .containsExactly(
                        new Loss("t", 1, Risk.MAY_HAVE_FALLEN_BEHIND, List.of(1), List.of(3, 4)),
                        new Loss("t", 2, Risk.NOT_IN_SYNC, List.of(1), List.of(3, 4)),
                        new Loss("t", 3, Risk.NO_COPY, List.of(), List.of(4, 5)),
                        new Loss("t", 4, Risk.NOT_IN_SYNC, List.of(), List.of(5)));
    }

    @Test
    void leaderEpochsNeverWrapAround() {
        assertThatThrownBy(() -> {
                    ClusterImage image = cluster(on(1));
                    for (int i = 0; i <= Integer.MAX_VALUE / Salvage.LEADER_EPOCHS_SKIPPED; i++) {
                        image = new Salvage(image, List.of(1)).image("again", NOW_MS);
                    }
                })
                .hasMessageContaining("too few leader epochs");
    }

    private static ClusterImage register(ClusterImage image, int id) {
        ClusterNode node = image.node(id);
        return new RegisterNode(node.startedAt(node.epoch() + 1, NOW_MS), false)
                .applyTo(image)
                .image();
    }

    private static PartitionState first(ClusterImage image) {
        return image.topic(TOPIC).partition(0);
    }

    private static PartitionState on(Integer... replicas) {
        return PartitionState.initial(List.of(replicas), (replicas.length + 1) / 2);
    }

    private static ClusterImage cluster(PartitionState... partitions) {
        ClusterImage image = ClusterImage.unpopulated("old", "test", 1);
        for (int id = 1; id <= 5; id++) {
            var at = new Endpoint("node-" + id, 1);
            image = image.withNode(new ClusterNode(
                    id, 1, new Uuid(1, id), null, NodeAddresses.of(at, at, at), FormatLevels.SUPPORTED));
        }
        return image.withTopic(new Topic(TOPIC, "t", false, false, false, Map.of(), List.of(partitions)));
    }
}
