package dev.headrace.cluster.balance;

import static dev.headrace.cluster.balance.Yard.GIB;
import static dev.headrace.cluster.balance.Yard.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Standing;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Random clusters. {@code -Dplanner.seeds=N} tries more of them. */
class PlannerPropertiesTest {
    private static final int SEEDS = Integer.getInteger("planner.seeds", 25);

    private interface Property {
        void check(Yard yard, Random random);
    }

    private static void forAllSeeds(Property property) {
        for (long seed = 1; seed <= SEEDS; seed++) {
            try {
                property.check(new Yard(seed), new Random(new SplittableRandom(seed).nextLong()));
            } catch (AssertionError failure) {
                throw new AssertionError("Seed " + seed + " fails; replay it with -Dplanner.seeds=" + seed, failure);
            }
        }
    }

    /** Topics differ in size a thousandfold, and a topic's partitions by half. */
    private static void createTopics(Yard yard, Random random, int minFactor, int maxFactor) {
        for (int topic = 2 + random.nextInt(5); topic > 0; topic--) {
            long sizeBytes = random.nextInt(4) == 0 ? 0 : MIB << random.nextInt(11);
            yard.create(
                    "topic" + topic,
                    8 + random.nextInt(24),
                    minFactor + random.nextInt(maxFactor - minFactor + 1),
                    index -> (long) (sizeBytes * (1 + random.nextDouble() / 2)));
        }
    }

    @Test
    void growingAndShrinkingEndEvenWithEveryReplicaInPlace() {
        forAllSeeds((yard, random) -> {
            createTopics(yard.join(3), random, 1, 3);
            int replicas = yard.partitions().values().stream()
                    .mapToInt(state -> state.replicas().size())
                    .sum();

            yard.join(2 + random.nextInt(5));
            assertThat(yard.plan()).isEqualTo(yard.plan());
            assertThat(yard.settle()).isEqualTo(Plan.NONE);
            yard.assertEven();

            yard.change(1, standing -> standing.withLeaving(true));
            yard.start();
            yard.change(2 + random.nextInt(4), standing -> standing.withLeaving(true));
            assertThat(yard.settle()).isEqualTo(Plan.NONE);
            yard.assertEven();
            assertThat(yard.replicaCounts(yard.partitions().values()).stream()
                            .mapToInt(count -> count)
                            .sum())
                    .isEqualTo(replicas);
        });
    }

    @Test
    void aFourthNodeCostsLittleMoreThanItsShareAndEachByteIsCopiedOnce() {
        forAllSeeds((yard, random) -> {
            createTopics(yard.join(3), random, 1, 3);
            yard.settle();
            yard.copiedBytes = 0;

            yard.join(1).settle();

            yard.assertEven();
            assertThat(yard.copiedBytes).isEqualTo(yard.bytesOn(4));
            assertThat((double) yard.copiedBytes).isBetween(0.5 * yard.totalBytes() / 4, 1.2 * yard.totalBytes() / 4);
        });
    }

    @Test
    void racksEndAsFarApartAsTheyCanAndEachIsEvenWithin() {
        forAllSeeds((yard, random) -> {
            int racks = 2 + random.nextInt(3);
            IntStream.range(0, 4 + random.nextInt(6))
                    .forEach(node -> yard.join("rack" + (node < racks ? node : random.nextInt(racks))));
            createTopics(yard, random, 2, 3);

            assertThat(yard.settle()).isEqualTo(Plan.NONE);

            assertThat(yard.partitions().values())
                    .allSatisfy(state -> assertThat(Set.copyOf(yard.racksOf(state)))
                            .hasSize(Math.min(racks, state.replicas().size())));
            List<Integer> counts = yard.replicaCounts(yard.partitions().values());
            yard.image.nodes().stream()
                    .collect(Collectors.groupingBy(
                            ClusterNode::rack,
                            Collectors.mapping(node -> counts.get(node.id() - 1), Collectors.toList())))
                    .values()
                    .forEach(Yard::assertEven);
        });
    }

    @Test
    void leadersAndTightDisksNeverUndoEachOthersMoves() {
        forAllSeeds((yard, random) -> {
            createTopics(yard.join(3), random, 1, 2);
            long totalBytes = yard.totalBytes() + GIB / 100;
            IntStream.rangeClosed(1, 7)
                    .forEach(node -> yard.diskBytes.put(node, (long) (totalBytes * (0.45 + random.nextDouble()))));

            assertThat(yard.join(1 + random.nextInt(4)).settle().start()).isEmpty();
        });
    }

    @Test
    void smallDisksFailuresAndDrainsNeverKeepItFromRestOrCostAReplica() {
        forAllSeeds((yard, random) -> {
            IntStream.range(0, 4).forEach(node -> yard.join(random.nextBoolean() ? null : "rack" + random.nextInt(3)));
            createTopics(yard, random, 3, 3);
            long totalBytes = yard.totalBytes() + GIB / 100;
            IntStream.rangeClosed(1, 12)
                    .forEach(node -> yard.diskBytes.put(node, (long) (totalBytes * (0.35 + random.nextDouble()))));
            for (int event = 0; event < 6; event++) {
                yard.start();
                int nodeId = 1 + random.nextInt(yard.image.nodes().size());
                switch (random.nextInt(5)) {
                    case 0 -> yard.change(nodeId, standing -> standing.withDrain(Standing.Drain.OPERATOR));
                    case 1 -> yard.change(nodeId, standing -> standing.withLeaving(true));
                    case 2 -> {
                        if (yard.lost.isEmpty()) {
                            yard.kill(nodeId);
                            yard.lost.add(nodeId);
                            yard.change(nodeId, random.nextBoolean() ? Standing::beingHealed : standing -> standing);
                        }
                    }
                    default -> yard.join("rack" + random.nextInt(3));
                }
            }

            yard.settle();

            assertThat(yard.partitions().values())
                    .allMatch(state ->
                            state.replicas().size() == 3 && !state.assignment().isMoving());
            yard.diskBytes.forEach(
                    (nodeId, sizeBytes) -> assertThat(yard.bytesOn(nodeId)).isLessThanOrEqualTo(sizeBytes));
        });
    }
}
