package dev.headrace.coordinator.consumer;

import dev.headrace.cluster.acl.Rights;
import dev.headrace.coordinator.assign.AssignableTopic;
import dev.headrace.coordinator.assign.Assignor;
import dev.headrace.coordinator.assign.PartitionSet;
import dev.headrace.coordinator.assign.Subscriber;
import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/**
 * One look at a group and its topics, and the assignment if one is due. It is made on the coordinator's thread, from
 * values that never change, and runs once on another.
 */
final class Survey {
    /** All that an assignment depends on outside the group, apart from the topics that the version stands for. */
    record Conditions(long layoutVersion, GroupRules rules, List<String> assignors) {
        static Conditions of(String groupId, ClusterView cluster) {
            return new Conditions(
                    cluster.layoutVersion(),
                    cluster.rulesOf(groupId),
                    cluster.settings().assigned().assignors());
        }
    }

    /** A member as it was. */
    record Entry(String memberId, Member member, PartitionSet target) {}

    /**
     * What came of it.
     *
     * @param matches the names that each regular expression matches
     * @param targets by member id; null if no assignment was due
     * @param topicsLeftOut for {@link Limits#MAX_PARTITIONS}
     */
    record Outcome(
            Map<String, Set<String>> matches,
            long fingerprint,
            @Nullable Map<String, PartitionSet> targets,
            int topicsLeftOut) {}

    /** Members with equal wants read the same topics. Who asks matters only where an expression meets limited rights. */
    private record Want(Interest interest, String principal, String host) {}

    private final Epochs epochs;
    private final List<Entry> entries = new ArrayList<>();
    private final Conditions conditions;
    private final ClusterView cluster;
    private final Map<String, Set<String>> knownMatches;

    /** The known matches are those from an earlier survey of the same topics. */
    Survey(Roster roster, Conditions conditions, ClusterView cluster, Map<String, Set<String>> knownMatches) {
        this.epochs = roster.epochs();
        this.conditions = conditions;
        this.cluster = cluster;
        this.knownMatches = knownMatches;
        roster.members().forEach((id, member) -> entries.add(new Entry(id, member, roster.target(id))));
    }

    Epochs epochs() {
        return epochs;
    }

    List<Entry> entries() {
        return entries;
    }

    Conditions conditions() {
        return conditions;
    }

    /** The assignor that most members ask for. Of equals, the first on offer wins. */
    static String chooseAssignor(Stream<Member> members, List<String> offered) {
        Map<String, Long> votes = members.map(Member::assignor)
                .filter(Objects::nonNull)
                .collect(Collectors.groupingBy(name -> name, Collectors.counting()));
        return offered.stream()
                .reduce((best, next) -> votes.getOrDefault(next, 0L) > votes.getOrDefault(best, 0L) ? next : best)
                .orElseThrow();
    }

    Outcome run() {
        var matches = new HashMap<String, Set<String>>();
        var wanted = new HashMap<Want, Set<String>>();
        var wants = new HashMap<String, Want>();
        for (Entry entry : entries) {
            Interest interest = entry.member().interest();
            ClientIdentity client = entry.member().client();
            Rights rights = interest.regex().isEmpty() ? Rights.UNLIMITED : cluster.rightsOf(client);
            var want = rights.isUnlimited()
                    ? new Want(interest, "", "")
                    : new Want(interest, client.principal(), client.host());
            wants.put(entry.memberId(), want);
            wanted.computeIfAbsent(want, same -> namesIn(interest, rights, matches));
        }
        List<KnownTopic> existing = wanted.values().stream()
                .flatMap(Set::stream)
                .distinct()
                .sorted()
                .filter(conditions.rules()::allows)
                .map(cluster::topic)
                .filter(Objects::nonNull)
                .toList();
        List<KnownTopic> topics = withinLimit(existing);
        List<AssignableTopic> layouts = layoutsOf(topics);
        String assignor = chooseAssignor(entries.stream().map(Entry::member), conditions.assignors());
        boolean hasEnough = entries.size() >= conditions.rules().minMembers();
        long fingerprint = fingerprint(layouts, assignor, hasEnough) + ofLimitedWants(wanted);
        Map<String, PartitionSet> targets = null;
        if (epochs.needsAssignment() || fingerprint != epochs.fingerprint()) {
            List<Subscriber> subscribers = subscribers(wants, wanted, topics);
            targets = hasEnough
                    ? Objects.requireNonNull(Assignor.named(assignor)).assign(subscribers, layouts)
                    : nothingNew(subscribers);
        }
        return new Outcome(matches, fingerprint, targets, existing.size() - topics.size());
    }

    private Set<String> namesIn(Interest interest, Rights rights, Map<String, Set<String>> matches) {
        var names = new HashSet<>(interest.topics());
        if (!interest.regex().isEmpty()) {
            matches
                    .computeIfAbsent(
                            interest.regex(),
                            regex -> Objects.requireNonNullElseGet(
                                    knownMatches.get(regex), () -> TopicRegex.matches(regex, cluster.topics())))
                    .stream()
                    .filter(name -> rights.onTopic(AclOperation.DESCRIBE, name))
                    .forEach(names::add);
        }
        return names;
    }

    private static List<KnownTopic> withinLimit(List<KnownTopic> topics) {
        long partitions = 0;
        for (int i = 0; i < topics.size(); i++) {
            partitions += topics.get(i).partitionCount();
            if (partitions > Limits.MAX_PARTITIONS) {
                return topics.subList(0, i);
            }
        }
        return topics;
    }

    /** Racks count only if a member has one, so that moving replicas does not disturb other groups. */
    private List<AssignableTopic> layoutsOf(List<KnownTopic> topics) {
        boolean racksMatter = entries.stream().anyMatch(entry -> entry.member().rack() != null);
        return topics.stream()
                .map(topic -> racksMatter
                        ? withRacks(topic)
                        : AssignableTopic.withoutRacks(topic.id(), topic.partitionCount()))
                .toList();
    }

    private AssignableTopic withRacks(KnownTopic topic) {
        return new AssignableTopic(
                topic.id(),
                IntStream.range(0, topic.partitionCount())
                        .mapToObj(index -> cluster.racksOf(new PartitionId(topic.id(), index)))
                        .toList());
    }

    private List<Subscriber> subscribers(
            Map<String, Want> wants, Map<Want, Set<String>> wanted, List<KnownTopic> topics) {
        Map<String, Uuid> idByName = topics.stream().collect(Collectors.toMap(KnownTopic::name, KnownTopic::id));
        var ids = new HashMap<Want, Set<Uuid>>();
        wanted.forEach((want, names) -> ids.put(
                want, names.stream().map(idByName::get).filter(Objects::nonNull).collect(Collectors.toSet())));
        return entries.stream()
                .map(entry -> new Subscriber(
                        entry.memberId(),
                        entry.member().instanceId(),
                        entry.member().rack(),
                        Objects.requireNonNull(ids.get(wants.get(entry.memberId()))),
                        entry.target()))
                .toList();
    }

    /** In a group with too few members, each keeps what it has and may still read. */
    private static Map<String, PartitionSet> nothingNew(List<Subscriber> subscribers) {
        return subscribers.stream()
                .collect(Collectors.toMap(
                        Subscriber::memberId,
                        member -> member.current()
                                .filter(partition -> member.topics().contains(partition.topicId()))));
    }

    /** It is stored, so that a new coordinator can tell whether anything changed. A false alarm costs one assignment. */
    private static long fingerprint(List<AssignableTopic> layouts, String assignor, boolean hasEnough) {
        long hash = mix(assignor.hashCode(), hasEnough ? 1 : 0);
        for (AssignableTopic topic : layouts) {
            hash = mix(
                    mix(hash, topic.id().getMostSignificantBits()), topic.id().getLeastSignificantBits());
            for (Set<String> racks : topic.replicaRacks()) {
                long anyOrder = 1;
                for (String rack : racks) {
                    anyOrder += mix(1, rack.hashCode());
                }
                hash = mix(hash, anyOrder);
            }
        }
        return hash;
    }

    /** One member may lose a topic that another keeps, which the group's topics together would not show. */
    private static long ofLimitedWants(Map<Want, Set<String>> wanted) {
        return wanted.entrySet().stream()
                .filter(each -> !each.getKey().principal().isEmpty())
                .mapToLong(each -> mix(
                        mix(
                                each.getKey().principal().hashCode(),
                                each.getKey().host().hashCode()),
                        each.getValue().stream()
                                .mapToLong(name -> mix(1, name.hashCode()))
                                .sum()))
                .sum();
    }

    private static long mix(long hash, long value) {
        long mixed = (hash ^ value) * 0x9E3779B97F4A7C15L;
        return mixed ^ (mixed >>> 29);
    }
}
