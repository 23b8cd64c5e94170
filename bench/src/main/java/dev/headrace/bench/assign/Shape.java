package dev.headrace.bench.assign;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/** A group to assign. */
public enum Shape {
    LARGE("Assigning 50,000 partitions to 1,000 members, ms", "uniform", 1000, 50, 1),
    TENTH("  5,000 partitions to 100 members, ms", "uniform", 100, 5, 1),
    MIXED("  50,000, with ten different subscriptions, ms", "uniform", 1000, 50, 10),
    RANGE("  50,000, with the range assignor, ms", "range", 1000, 50, 1);

    static final int PARTITIONS_PER_TOPIC = 1000;

    final String assignor;
    final int memberCount;
    private final String measure;
    private final int topicCount;
    private final int subscriptionCount;

    Shape(String measure, String assignor, int memberCount, int topicCount, int subscriptionCount) {
        this.measure = measure;
        this.assignor = assignor;
        this.memberCount = memberCount;
        this.topicCount = topicCount;
        this.subscriptionCount = subscriptionCount;
    }

    public String measure() {
        return measure;
    }

    record Member(String id, Set<Uuid> topics) {}

    List<Uuid> topics() {
        var random = new Random(1);
        return Stream.generate(() -> new Uuid(random.nextLong(), random.nextLong()))
                .limit(topicCount)
                .toList();
    }

    /** Where subscriptions differ, each is of half of the topics, and they overlap in a ring. */
    List<Member> members() {
        List<Uuid> topics = topics();
        List<Set<Uuid>> subscriptions = IntStream.range(0, subscriptionCount)
                .mapToObj(number -> {
                    Set<Uuid> some = new HashSet<>();
                    for (int i = 0; i < (isAlike() ? topicCount : topicCount / 2); i++) {
                        some.add(topics.get((number * topicCount / subscriptionCount + i) % topicCount));
                    }
                    return some;
                })
                .toList();
        var random = new Random(2);
        return IntStream.range(0, memberCount)
                .mapToObj(i -> new Member(
                        new Uuid(random.nextLong(), random.nextLong()).toString(),
                        subscriptions.get(i % subscriptionCount)))
                .toList();
    }

    boolean isAlike() {
        return subscriptionCount == 1;
    }
}
