package dev.headrace.coordinator.assign;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.PartitionId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What holds of every assignment, over seeded random groups. */
class AssignorPropertiesTest {
    private static final Assignor UNIFORM = new UniformAssignor();
    private static final Assignor RANGE = new RangeAssignor();

    @ParameterizedTest
    @MethodSource("dev.headrace.coordinator.assign.Assignor#all")
    void eachWantedPartitionGoesToOneSubscriber(Assignor assignor) {
        forRandomCrowds(12, 8, 12, crowd -> {
            var given = new ArrayList<PartitionId>();
            for (var member : crowd.after(assignor).members()) {
                assertThat(member.topics()
                                .containsAll(member.current().byTopic().keySet()))
                        .isTrue();
                assertThat(member.current().stream().allMatch(member.current()::contains))
                        .isTrue();
                given.addAll(member.current());
            }
            assertThat(given).hasSameSizeAs(crowd.wanted());
            assertThat(new HashSet<>(given)).isEqualTo(new HashSet<>(crowd.wanted()));
        });
    }

    @ParameterizedTest
    @MethodSource("dev.headrace.coordinator.assign.Assignor#all")
    void resultIsAFixedPoint(Assignor assignor) {
        forRandomCrowds(12, 8, 12, crowd -> {
            var once = crowd.after(assignor);
            assertThat(once.after(assignor)).isEqualTo(once);
        });
    }

    @ParameterizedTest
    @MethodSource("dev.headrace.coordinator.assign.Assignor#all")
    void orderOfInputMakesNoDifference(Assignor assignor) {
        forRandomCrowds(12, 8, 12, crowd -> {
            var members = new ArrayList<>(crowd.members());
            var topics = new ArrayList<>(crowd.topics());
            Collections.reverse(members);
            Collections.reverse(topics);
            assertThat(assignor.assign(members, topics)).isEqualTo(assignor.assign(crowd.members(), crowd.topics()));
        });
    }

    @Test
    void uniformLeavesNoChainOfHandOversThatWouldEvenLoads() {
        forRandomCrowds(12, 8, 12, crowd -> {
            var members = crowd.after(UNIFORM).members();
            for (var giver : members) {
                var reached = new HashSet<>(List.of(giver.memberId()));
                for (var queue = new ArrayDeque<>(List.of(giver)); !queue.isEmpty(); ) {
                    var link = queue.pop();
                    assertThat(link.current().size())
                            .isGreaterThanOrEqualTo(giver.current().size() - 1);
                    var offered = link.current().byTopic().keySet();
                    members.stream()
                            .filter(next ->
                                    !Collections.disjoint(next.topics(), offered) && reached.add(next.memberId()))
                            .forEach(queue::add);
                }
            }
        });
    }

    @Test
    void uniformIsAsGoodAsTheBestOfAllAssignments() {
        forRandomCrowds(4, 3, 3, crowd -> assertBest(crowd, UNIFORM));
    }

    @Test
    void rangeIsAsGoodAsTheBestOfAllAssignmentsOfOneTopic() {
        forRandomCrowds(4, 1, 6, crowd -> assertBest(crowd, RANGE));
    }

    @Test
    void rangeBalancesEachTopicAndKeepsLikeTopicsTogether() {
        record Shape(int partitionCount, List<String> subscribers) {}
        forRandomCrowds(5, 10, 6, crowd -> {
            var members = crowd.after(RANGE).members();
            var sharesByShape = new HashMap<Shape, List<List<Integer>>>();
            for (var topic : crowd.topics()) {
                var readers = members.stream()
                        .filter(m -> m.topics().contains(topic.id()))
                        .toList();
                var shares = readers.stream()
                        .map(member -> indexes(member, topic.id()))
                        .toList();
                for (var share : shares) {
                    int even = topic.partitionCount() / readers.size();
                    assertThat(share.size()).isBetween(even, even + 1);
                }
                var shape = new Shape(
                        topic.partitionCount(),
                        readers.stream().map(Subscriber::memberId).toList());
                assertThat(shares).isEqualTo(sharesByShape.computeIfAbsent(shape, s -> shares));
            }
        });
    }

    private static List<Integer> indexes(Subscriber member, Uuid topic) {
        return member.current().byTopic().getOrDefault(topic, List.of());
    }

    /** Less is better. The sum of the squares of the loads is least where they are the most even. */
    private record Badness(int squaredLoads, int far, int moved) {
        static final Comparator<Badness> ORDER = Comparator.comparingInt(Badness::squaredLoads)
                .thenComparingInt(Badness::far)
                .thenComparingInt(Badness::moved);

        Badness plus(Crowd crowd, PartitionId partition, Subscriber reader, int loadBefore) {
            return new Badness(
                    squaredLoads + 2 * loadBefore + 1,
                    far + (crowd.isNear(reader, partition) ? 0 : 1),
                    moved + (reader.current().contains(partition) ? 0 : 1));
        }
    }

    private static void assertBest(Crowd crowd, Assignor assignor) {
        var none = new Badness(0, 0, 0);
        var result = crowd.after(assignor);
        var actual = none;
        for (var member : crowd.members()) {
            int load = 0;
            for (var partition : result.heldBy(member.memberId())) {
                actual = actual.plus(crowd, partition, member, load++);
            }
        }
        // Tries every reader for every partition, and keeps the best way to each list of loads.
        var best = new HashMap<List<Integer>, Badness>();
        best.put(Collections.nCopies(crowd.members().size(), 0), none);
        for (var partition : crowd.wanted()) {
            var next = new HashMap<List<Integer>, Badness>();
            best.forEach((loads, badness) -> {
                for (int i = 0; i < loads.size(); i++) {
                    var member = crowd.members().get(i);
                    if (member.topics().contains(partition.topicId())) {
                        var more = new ArrayList<>(loads);
                        more.set(i, loads.get(i) + 1);
                        next.merge(
                                more,
                                badness.plus(crowd, partition, member, loads.get(i)),
                                BinaryOperator.minBy(Badness.ORDER));
                    }
                }
            });
            best = next;
        }
        assertThat(actual).isEqualTo(Collections.min(best.values(), Badness.ORDER));
    }

    private static void forRandomCrowds(int maxMembers, int maxTopics, int maxPartitions, Consumer<Crowd> property) {
        for (int seed = 0; seed < Integer.getInteger("seeds", 300); seed++) {
            var crowd = Crowd.random(new Random(seed * 7919L), maxMembers, maxTopics, maxPartitions);
            try {
                property.accept(crowd);
            } catch (AssertionError | RuntimeException failure) {
                throw new AssertionError("Seed " + seed + ": " + crowd, failure);
            }
        }
    }
}
