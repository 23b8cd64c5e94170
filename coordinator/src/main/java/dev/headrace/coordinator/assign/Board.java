package dev.headrace.coordinator.assign;

import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;

/** One assignment in the making. It numbers all partitions from zero, topic after topic, and those are its units. */
final class Board implements Units {
    private final Members members;
    private final List<Topic> topics = new ArrayList<>();
    private final Map<Uuid, Topic> topicsById = new HashMap<>();

    /** By the numbers of the topics that their members subscribe to. */
    private final Map<BitSet, Party> parties = new LinkedHashMap<>();

    // By unit.
    private final Topic[] topicOf;
    private final int[] holders;
    private final int[] receivers;

    record Topic(int number, int firstUnit, int partitionCount, AssignableTopic source) {}

    /** Topics, and the members that subscribe to each of them. */
    record Audience(List<Party> parties, List<Topic> topics) {}

    Board(Collection<Subscriber> subscribers, Collection<AssignableTopic> assignable) {
        members = new Members(subscribers);
        int unitCount = 0;
        for (var source : assignable.stream()
                .filter(topic -> topic.partitionCount() > 0)
                .sorted(Comparator.comparing(AssignableTopic::id))
                .toList()) {
            var topic = new Topic(topics.size(), unitCount, source.partitionCount(), source);
            topics.add(topic);
            topicsById.put(source.id(), topic);
            unitCount += topic.partitionCount();
        }
        topicOf = new Topic[unitCount];
        for (var topic : topics) {
            Arrays.fill(topicOf, topic.firstUnit(), topic.firstUnit() + topic.partitionCount(), topic);
        }
        holders = new int[unitCount];
        Arrays.fill(holders, NOBODY);
        receivers = holders.clone();
        var subscriptions = new IdentityHashMap<Set<Uuid>, BitSet>();
        for (int member = 0; member < members.count(); member++) {
            seat(member, subscriptions.computeIfAbsent(members.get(member).topics(), this::numbersOf));
        }
    }

    private BitSet numbersOf(Set<Uuid> topicIds) {
        var numbers = new BitSet();
        for (var id : topicIds) {
            var topic = topicsById.get(id);
            if (topic != null) {
                numbers.set(topic.number());
            }
        }
        return numbers;
    }

    private void seat(int member, BitSet subscription) {
        parties.computeIfAbsent(subscription, s -> new Party(new Ints()))
                .members
                .add(member);
        for (var held : members.get(member).current()) {
            var topic = topicsById.get(held.topicId());
            if (topic != null
                    && subscription.get(topic.number())
                    && held.index() >= 0
                    && held.index() < topic.partitionCount()) {
                holders[topic.firstUnit() + held.index()] = member;
            }
        }
    }

    Members members() {
        return members;
    }

    List<Party> parties() {
        return List.copyOf(parties.values());
    }

    /** Every topic that has a subscriber, together with the others that have just the same subscribers. */
    Collection<Audience> audiences() {
        var readers = new BitSet[topics.size()];
        Arrays.setAll(readers, topic -> new BitSet());
        int number = 0;
        for (var subscription : parties.keySet()) {
            int party = number++;
            subscription.stream().forEach(topic -> readers[topic].set(party));
        }
        var all = parties();
        var audiences = new LinkedHashMap<BitSet, Audience>();
        for (var topic : topics) {
            audiences
                    .computeIfAbsent(
                            readers[topic.number()],
                            some -> new Audience(
                                    some.stream().mapToObj(all::get).toList(), new ArrayList<>()))
                    .topics()
                    .add(topic);
        }
        audiences.remove(new BitSet());
        return audiences.values();
    }

    @Override
    public int holder(int unit) {
        return holders[unit];
    }

    @Override
    public BitSet nearRacks(int unit) {
        var topic = topicOf[unit];
        return members.racksAmong(topic.source().replicaRacks().get(unit - topic.firstUnit()));
    }

    @Override
    public void give(int unit, int member) {
        receivers[unit] = member;
    }

    /** What each member was given, by member id. */
    Map<String, PartitionSet> result() {
        var counts = new int[members.count()];
        for (int member : receivers) {
            if (member != NOBODY) {
                counts[member]++;
            }
        }
        var given = new PartitionId[members.count()][];
        Arrays.setAll(given, member -> new PartitionId[counts[member]]);
        for (int unit = receivers.length - 1; unit >= 0; unit--) {
            int member = receivers[unit];
            if (member != NOBODY) {
                var topic = topicOf[unit];
                given[member][--counts[member]] = new PartitionId(topic.source().id(), unit - topic.firstUnit());
            }
        }
        var result = new LinkedHashMap<String, PartitionSet>();
        for (int member = 0; member < given.length; member++) {
            result.put(members.get(member).memberId(), new PartitionSet(given[member]));
        }
        return result;
    }
}
