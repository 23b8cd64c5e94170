package dev.headrace.cluster.forming;

import static dev.headrace.cluster.forming.SeedWorld.joining;
import static dev.headrace.cluster.forming.SeedWorld.terms;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.command.FormCluster;
import dev.headrace.cluster.command.Salvage;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Node 1, at a, has been recovered, keeping node 2, at b. The old cluster has gone on at c and at d, which joined it. */
class AfterRecoveryTest {
    private SeedWorld world;
    private SeedWorld.Disk survivor;
    private SeedWorld.Disk kept;
    private SeedWorld.Disk shutOut;
    private SeedWorld.Disk stranger;

    /** Answers arrive in an order that depends on the seed. */
    static IntStream seeds() {
        return IntStream.range(0, 8);
    }

    private void recover(int seed) {
        world = new SeedWorld(seed);
        survivor = world.emptyDisk();
        kept = world.emptyDisk();
        shutOut = world.emptyDisk();
        stranger = world.emptyDisk();
        List<ClusterNode> founders = List.of(node(1, survivor, "a"), node(2, kept, "b"), node(3, shutOut, "c"));
        var old = Founding.of(new FormCluster("old", "headrace", 1, Map.of(), founders, List.of()));
        ClusterImage image = old.command().applyTo(ClusterImage.EMPTY).image();
        for (SeedWorld.Disk disk : List.of(kept, shutOut, stranger)) {
            disk.found(old);
            disk.image = image;
        }
        survivor.image = new Salvage(image, List.of(1, 2)).image("new", 0);
        survivor.found(old.succeededBy(survivor.image, survivor.image.node(1), 9));
        stranger.image = image.withNode(node(4, stranger, "d"))
                .withDeparture(new Departure(1, survivor.id, Departure.Reason.FORGOTTEN, 0))
                .withDeparture(new Departure(2, kept.id, Departure.Reason.REMOVED, 0));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theSurvivorIgnoresWhatTheOldClusterHasDecidedSince(int seed) {
        recover(seed);
        world.start("b", stranger, terms(""));
        var run = world.start("a", survivor, terms(""));
        world.clock.advanceMs(10_000);

        assertThat(run.refusal).isNotDone();
        assertThat(run.result.getNow(null).founding().clusterId()).isEqualTo("new");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aKeptCopyFollowsTheRecoveryThoughTheOldClusterHasRemovedItsOriginal(int seed) {
        recover(seed);
        world.start("c", stranger, terms(""));
        world.start("x", survivor, terms(""));
        world.clock.advanceMs(100);
        var run = world.start("y", kept, joining("x"));
        world.clock.advanceMs(10_000);

        assertThat(run.formation.removal()).isNotDone();
        assertThat(run.result).isNotDone();
        Kept news = run.formation.kept().getNow(null);
        assertThat(news.founding().clusterId()).isEqualTo("new");
        assertThat(news.ticket().nodeId()).isEqualTo(2);
        assertThat(news.recoveredAtIndex()).isEqualTo(9);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void oldMembersThatStartedFirstLearnTheirFateWhenTheSurvivorDoes(int seed) {
        recover(seed);
        var second = world.start("b", kept, terms("a,b,c"));
        var third = world.start("c", shutOut, terms("a,b,c"));
        world.clock.advanceMs(10_000);
        var first = world.start("a", survivor, terms("a,b,c"));
        world.clock.advanceMs(10_000);

        assertThat(first.refusal).isNotDone();
        assertThat(second.formation.kept()).isDone();
        assertThat(third.formation.kept()).isNotDone();
        assertThat(third.refusal.getNow("")).contains("left out when its cluster was recovered");
    }

    private static ClusterNode node(int id, SeedWorld.Disk disk, String host) {
        var at = new Endpoint(host, 1);
        return new ClusterNode(id, 0, disk.id, null, NodeAddresses.of(at, at, at), FormatLevels.SUPPORTED);
    }
}
