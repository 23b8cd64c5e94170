package dev.headrace.cluster.forming;

import static dev.headrace.cluster.forming.SeedWorld.terms;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.FormatLevels;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormationTest {
    private static final Candidate.Terms ABC = terms("a,b,c");

    private final SeedWorld world = new SeedWorld(1);
    private final SeedWorld.Disk a = world.emptyDisk();
    private final SeedWorld.Disk b = world.emptyDisk();
    private final SeedWorld.Disk c = world.emptyDisk();

    @Test
    void formingWaitsForEverySeedThenRecordsAllDirectories() {
        var first = world.start("a", a, ABC);
        world.start("b", b, terms("headrace", "alias,b,c", Map.of("num.partitions", "7")));
        settle();
        assertThat(first.result).isNotDone();
        assertThat(first.refusal).isNotDone();

        world.start("c", c, ABC);
        settle();

        Founding founding = first.result.getNow(null).founding();
        assertThat(founding.command().founders())
                .extracting(ClusterNode::directoryId)
                .containsExactly(a.id, b.id, c.id);
        assertThat(founding.command().settings()).containsEntry("num.partitions", "7");
        assertThat(List.of(b.founding().encode(), c.founding().encode()))
                .allSatisfy(bytes -> assertThat(bytes).isEqualTo(founding.encode()));
    }

    @ParameterizedTest
    @CsvSource({"a, 1", "ab, 1", "abc, 3", "abcd, 3", "abcde, 5", "abcdefg, 5"})
    void votersAreOneThreeOrFive(String hosts, int voters) {
        List<SeedWorld.Run> all = Stream.of(hosts.split(""))
                .map(host -> world.start(host, world.emptyDisk(), terms(String.join(",", hosts.split("")))))
                .toList();
        settle();

        assertThat(all)
                .allMatch(process -> process.result.getNow(null).founding().voters() == voters);
    }

    @Test
    void aMismatchNamesTheSettingTheNodeAndBothValues() {
        assertMismatch(terms("other", "a,b,c", Map.of()), "--cluster-name", "other", "headrace");
        assertMismatch(terms("a,b,c,d"), "--seeds", "a:1,b:1,c:1,d:1");
        assertMismatch(
                terms("headrace", "a,b,c", Map.of("default.replication.factor", "2")),
                "default.replication.factor",
                "'2'",
                "'3'");

        var first = world.start("a", a, ABC);
        world.start("c", c, ABC, new FormatLevels(1, 2));
        settle();
        assertThat(first.refusal.getNow("")).contains("format level is 2 on the seed c:1 and 1");

        first = world.start("a", a, terms("headrace", "a,b,c", Map.of("num.partitions", "4")));
        world.start("c", c, terms("headrace", "a,b,c", Map.of("num.partitions", "5")));
        settle();
        assertThat(first.refusal.getNow("")).contains("num.partitions", "'4'", "'5'", "c:1");
    }

    @Test
    void aListOfTheSameLengthWithAnotherNodeIsAMismatch() {
        world.start("d", world.emptyDisk(), terms("a,c,d"));
        world.start("c", c, terms("a,c,d"));
        world.start("b", b, ABC);
        var first = world.start("a", a, ABC);
        settle();

        assertThat(first.refusal.getNow("")).contains("--seeds", "a:1,c:1,d:1", "a:1,b:1,c:1");
    }

    private void assertMismatch(Candidate.Terms odd, String... words) {
        var first = world.start("a", a, ABC);
        world.start("b", b, ABC);
        var third = world.start("c", c, odd);
        settle();

        assertThat(first.refusal.getNow("")).contains(words).contains("c:1");
        assertThat(third.refusal.getNow("")).contains(words);
        assertThat(Stream.of(a, b, c)).allMatch(disk -> disk.founding() == null);
    }

    @Test
    void aSeedUnderTwoNamesIsFoundOutByAsking() {
        var first = world.start("a", a, terms("a,alias,b"));
        settle();

        assertThat(first.refusal.getNow("")).contains("one node twice", "a:1", "alias:1");
    }

    @Test
    void aNodeThatIsNotListedNeverForms() {
        world.start("a", a, terms("a,b"));
        var outsider = world.start("c", c, terms("a,b"));
        settle();
        assertThat(outsider.refusal).isNotDone();

        world.start("b", b, terms("a,b"));
        settle();

        assertThat(outsider.result).isNotDone();
        assertThat(c.founding()).isNull();
        assertThat(a.founding().command().founders()).hasSize(2);
    }

    @Test
    void emptiedSeedsNeverFormASecondClusterEvenAsAMajority() {
        form();
        world.kill("a");
        var second = world.start("b", world.emptyDisk(), ABC);
        var third = world.start("c", world.emptyDisk(), ABC);
        settle();
        assertThat(second.result).isNotDone();

        var survivor = world.start("a", a, ABC);
        settle();

        assertThat(List.of(second, third)).noneMatch(emptied -> emptied.result.isDone());
        assertThat(survivor.result).isCompleted();
        assertThat(survivor.refusal).isNotDone();
    }

    @Test
    void ofTwoClustersTheOddDirectoryIsRefused() {
        var foreign = world.emptyDisk();
        var lone = world.emptyDisk();
        world.start("x", foreign, terms("x,y,z"));
        world.start("y", world.emptyDisk(), terms("x,y,z"));
        world.start("z", world.emptyDisk(), terms("x,y,z"));
        world.start("l", lone, terms(""));
        form();

        var odd = world.start("c", foreign, ABC);
        var restarted = world.start("a", a, ABC);
        settle();
        assertThat(odd.refusal.getNow(""))
                .contains(foreign.founding().clusterId(), a.founding().clusterId());
        assertThat(restarted.refusal).isNotDone();

        var grown = world.start("l", lone, terms("l,m,n"));
        settle();
        assertThat(grown.result).isNotDone();
        world.start("m", world.emptyDisk(), terms(""));
        world.start("n", world.emptyDisk(), terms("l,m,n"));
        settle();
        assertThat(grown.refusal.getNow("")).contains("The data directory belongs to", "the seed m:1");
        assertThat(grown.result).isNotDone();
    }

    @Test
    void crashesAndEmptiedDirectoriesNeverLeaveTwoClusters() {
        for (int seed = 0; seed < 300; seed++) {
            var random = new Random(seed);
            var stormy = new SeedWorld(seed);
            boolean emptying = seed % 2 == 0;
            Map<String, SeedWorld.Disk> disks = new HashMap<>();
            List<String> hosts = List.of("a", "b", "c");
            hosts.forEach(host -> stormy.start(host, disks.computeIfAbsent(host, none -> stormy.emptyDisk()), ABC));
            for (int step = 0; step < 12; step++) {
                stormy.clock.advanceMs(random.nextInt(600));
                String host = hosts.get(random.nextInt(3));
                if (emptying && random.nextInt(3) == 0) {
                    disks.put(host, stormy.emptyDisk());
                }
                stormy.start(host, disks.get(host), ABC);
                assertThat(clusterIds(disks).distinct()).as("seed %d", seed).hasSizeLessThan(2);
            }
            // One that was refused has ended, even if the decision that it saw was then erased.
            hosts.forEach(host -> stormy.start(host, disks.get(host), ABC));
            stormy.clock.advanceMs(4_000);
            assertThat(clusterIds(disks).distinct()).as("seed %d", seed).hasSize(1);
            assertThat(clusterIds(disks)).as("seed %d", seed).hasSizeGreaterThanOrEqualTo(emptying ? 1 : 3);
        }
    }

    private static Stream<String> clusterIds(Map<String, SeedWorld.Disk> disks) {
        return disks.values().stream()
                .map(SeedWorld.Disk::founding)
                .filter(Objects::nonNull)
                .map(Founding::clusterId);
    }

    private void form() {
        world.start("a", a, ABC);
        world.start("b", b, ABC);
        world.start("c", c, ABC);
        settle();
    }

    private void settle() {
        world.clock.advanceMs(5_000);
    }
}
