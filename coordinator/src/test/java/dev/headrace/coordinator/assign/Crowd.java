package dev.headrace.coordinator.assign;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/** The input of an assignor, and measures of what it makes of it. */
record Crowd(List<Subscriber> members, List<AssignableTopic> topics) {
    static Uuid topic(int number) {
        return new Uuid(7, number);
    }

    /** Members that hold nothing, have no rack and subscribe to all topics, which have these partition counts. */
    static Crowd alike(int memberCount, int... partitionCounts) {
        var all = IntStream.range(0, partitionCounts.length)
                .mapToObj(Crowd::topic)
                .collect(toSet());
        return of(memberCount, member -> all, partitionCounts);
    }

    static Crowd of(int memberCount, IntFunction<Set<Uuid>> subscriptions, int... partitionCounts) {
        return new Crowd(
                IntStream.range(0, memberCount)
                        .mapToObj(i -> new Subscriber("m" + i, null, null, subscriptions.apply(i), PartitionSet.EMPTY))
                        .toList(),
                IntStream.range(0, partitionCounts.length)
                        .mapToObj(i -> AssignableTopic.withoutRacks(topic(i), partitionCounts[i]))
                        .toList());
    }

    /** Any subscriptions, racks and holdings, with some of topics and partitions that do not exist. */
    static Crowd random(Random random, int maxMembers, int maxTopics, int maxPartitions) {
        int rackCount = random.nextInt(4);
        var topics = new ArrayList<AssignableTopic>();
        for (int i = random.nextInt(maxTopics); i >= 0; i--) {
            var racks = Stream.generate(() -> someOf(random, rackCount, 0.4, rack -> "r" + rack));
            topics.add(new AssignableTopic(
                    topic(i), racks.limit(random.nextInt(maxPartitions + 1)).toList()));
        }
        int memberCount = 1 + random.nextInt(maxMembers);
        var held = Stream.generate(ArrayList<PartitionId>::new)
                .limit(memberCount + 1)
                .toList();
        for (int topic = 0; topic <= topics.size(); topic++) {
            for (int index = 0; index < maxPartitions; index++) {
                held.get(random.nextInt(held.size())).add(new PartitionId(topic(topic), index));
            }
        }
        double interest = List.of(0.25, 0.6, 1.0).get(random.nextInt(3));
        var members = new ArrayList<Subscriber>();
        for (int i = 0; i < memberCount; i++) {
            int rack = random.nextInt(rackCount + 1);
            members.add(new Subscriber(
                    "m" + i,
                    random.nextBoolean() ? null : "i" + (memberCount - i),
                    rack == rackCount ? null : "r" + rack,
                    someOf(random, topics.size() + 1, interest, Crowd::topic),
                    PartitionSet.of(held.get(i))));
        }
        return new Crowd(members, topics);
    }

    static <T> Set<T> someOf(Random random, int count, double chance, IntFunction<T> item) {
        return IntStream.range(0, count)
                .filter(i -> random.nextDouble() < chance)
                .mapToObj(item)
                .collect(toSet());
    }

    /** The same members, holding what the assignor gives them. */
    Crowd after(Assignor assignor) {
        var targets = assignor.assign(members, topics);
        return new Crowd(
                members.stream()
                        .map(m -> new Subscriber(
                                m.memberId(),
                                m.instanceId(),
                                m.rack(),
                                m.topics(),
                                requireNonNull(targets.get(m.memberId()))))
                        .toList(),
                topics);
    }

    /** With one more member, which subscribes as the first does. */
    Crowd joinedBy(String memberId) {
        var first = members.get(0);
        var joiner = new Subscriber(memberId, null, first.rack(), first.topics(), PartitionSet.EMPTY);
        return new Crowd(Stream.concat(members.stream(), Stream.of(joiner)).toList(), topics);
    }

    Crowd without(String memberId) {
        return new Crowd(
                members.stream().filter(m -> !m.memberId().equals(memberId)).toList(), topics);
    }

    PartitionSet heldBy(String memberId) {
        return members.stream()
                .filter(m -> m.memberId().equals(memberId))
                .findAny()
                .orElseThrow()
                .current();
    }

    /** The partitions that have a subscriber. */
    List<PartitionId> wanted() {
        var subscribed = new HashSet<Uuid>();
        members.forEach(member -> subscribed.addAll(member.topics()));
        return topics.stream()
                .filter(topic -> subscribed.contains(topic.id()))
                .flatMap(topic ->
                        IntStream.range(0, topic.partitionCount()).mapToObj(i -> new PartitionId(topic.id(), i)))
                .toList();
    }

    Map<PartitionId, String> holders() {
        var holders = new HashMap<PartitionId, String>();
        members.forEach(member -> member.current().forEach(partition -> holders.put(partition, member.memberId())));
        return holders;
    }

    /** How many partitions have another holder than before. */
    long movesSince(Crowd before) {
        var old = before.holders();
        return holders().entrySet().stream()
                .filter(now -> !now.getValue().equals(old.get(now.getKey())))
                .count();
    }

    boolean isNear(Subscriber member, PartitionId partition) {
        return member.rack() != null
                && topics.stream()
                        .anyMatch(topic -> topic.id().equals(partition.topicId())
                                && topic.replicaRacks().get(partition.index()).contains(member.rack()));
    }
}
