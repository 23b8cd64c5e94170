package dev.headrace.cluster.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Standing;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class RemoveNodesTest extends NodeStory {
    private static RemoveNodes remove(Integer... nodeIds) {
        return new RemoveNodes(List.of(nodeIds), 3);
    }

    @Test
    void aNodeDepartsOnlyOnceItIsEmpty() {
        create("orders", 1, 2, 3);
        assertThat(commit(new RetireNode(now(5), 7))).isEqualTo(Outcome.STALE);
        done(remove(3));
        assertThat(commit(new RetireNode(now(3), 7))).isEqualTo(Outcome.STALE);
        ClusterNode node = image().node(3);

        deleteTopic("orders");
        done(new RetireNode(now(3), 7));

        assertThat(image().node(3)).isNull();
        assertThat(image().departure(3)).isEqualTo(Departure.of(node, Departure.Reason.REMOVED, 7));
        changesNothing(remove(3));
        refused(new CancelRemoval(List.of(3)), Errors.BROKER_ID_NOT_REGISTERED, "has left the cluster");
    }

    @Test
    void anUnknownOrDeadNodeStopsTheWholeRemoval() {
        die(5);

        refused(remove(4, 9), Errors.BROKER_ID_NOT_REGISTERED, "no node 9", "node list");
        refused(remove(4, 5), Errors.BROKER_NOT_AVAILABLE, "Node 5 is dead", "node forget 5");
    }

    @Test
    void enoughNodesMustRemainForEveryPartition() {
        create("orders", 1, 2, 3);

        refused(remove(3, 4, 5), Errors.INVALID_REPLICATION_FACTOR, "'orders' has 3 replicas, and only 2", "Add");
        refused(remove(1, 2, 3, 4, 5), Errors.INVALID_REPLICATION_FACTOR, "none would be in service");
        done(remove(3, 4));
    }

    @Test
    void aNodeThatIsDownOrDrainedCountsOnlyForWhatItHolds() {
        create("orders", 1, 2, 3);
        die(4);
        done(new DrainNode(5));
        refused(remove(3), Errors.INVALID_REPLICATION_FACTOR, "only 2 nodes");

        done(new ResumeNode(5));
        done(new DrainNode(1));

        done(remove(3));
    }

    @Test
    void aPinnedTopicCountsOnlyTheNodesInItsRacks() {
        putInRack("a", 1, 2);
        create("pinned", false, Map.of("placement.racks", "a"), List.of(List.of(1, 2)));
        refused(remove(2), Errors.INVALID_REPLICATION_FACTOR, "only 1 node in its placement.racks");

        putInRack("a", 3);

        done(remove(2));
    }

    @Test
    void anElasticTopicShrinksOnlyIfTheDefaultIsLowered() {
        create("elastic", true, Map.of(), List.of(List.of(1, 2, 3)));

        refused(remove(3, 4, 5), Errors.INVALID_REPLICATION_FACTOR, "lower default.replication.factor");
        done(new RemoveNodes(List.of(3, 4, 5), 2));
    }

    @Test
    void oneRemovalMovesDataAtATimeButMayBeRepeatedOrCancelled() {
        create("orders", 1, 2, 3);
        done(remove(3));

        refused(remove(4), Errors.REASSIGNMENT_IN_PROGRESS, "earlier removal", "node remove 3", "--cancel");
        refused(remove(3, 4), Errors.REASSIGNMENT_IN_PROGRESS, "earlier removal");
        changesNothing(remove(3));

        done(new CancelRemoval(List.of(3)));
        assertThat(image().standing(3)).isEqualTo(Standing.ORDINARY);
        changesNothing(new CancelRemoval(List.of(3)));
        done(remove(4));
    }

    @Test
    void aCancellationBeatsARetirementThatWasDecidedBeforeIt() {
        done(remove(5));
        var retirement = new RetireNode(now(5), 7);

        done(new CancelRemoval(List.of(5)));

        assertThat(commit(retirement)).isEqualTo(Outcome.STALE);
    }
}
