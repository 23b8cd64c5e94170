package dev.headrace.coordinator.claimed;

import dev.headrace.coordinator.claimed.Answers.PartitionChanges;
import dev.headrace.coordinator.claimed.Answers.PartitionEntry;
import dev.headrace.coordinator.claimed.Answers.PartitionName;
import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The partitions of a group's topics as members see them, and their latest changes. It is derived, never stored. */
final class PartitionList {
    private static final Comparator<PartitionName> IN_ORDER =
            Comparator.comparing(PartitionName::topic).thenComparingInt(PartitionName::partition);

    /** A null name stands for a change of the group's state. */
    private record Change(long digestBefore, @Nullable PartitionName name) {}

    private record Row(PartitionId id, PartitionEntry entry, long digest) {}

    private final Roster roster;
    private final ClusterView cluster;
    private final Map<PartitionName, Row> rows = new HashMap<>();
    private final Deque<Change> history = new ArrayDeque<>();
    private Openness state = Openness.OPEN;
    /** The sum of the rows' digests and the state's, so that a change costs the same in any list. */
    private long digest = digestOf(Openness.OPEN);

    PartitionList(Roster roster, ClusterView cluster) {
        this.roster = roster;
        this.cluster = cluster;
        followCluster();
        followState();
        history.clear();
    }

    String version() {
        return Digest.version(digest);
    }

    String state() {
        return state.label();
    }

    void followCluster() {
        var topics = new HashMap<String, KnownTopic>();
        for (String name : roster.terms().topics()) {
            KnownTopic topic = cluster.topic(name);
            if (topic != null) {
                topics.put(name, topic);
                follow(topic);
            }
        }
        if (rows.size()
                > topics.values().stream().mapToInt(KnownTopic::partitionCount).sum()) {
            for (PartitionName name : List.copyOf(rows.keySet())) {
                KnownTopic topic = topics.get(name.topic());
                if (topic == null || !topic.has(name.partition())) {
                    set(name, null);
                }
            }
        }
    }

    private void follow(KnownTopic topic) {
        for (int index = 0; index < topic.partitionCount(); index++) {
            var id = new PartitionId(topic.id(), index);
            Row row = rows.get(new PartitionName(topic.name(), index));
            if (row == null || !row.id().equals(id) || row.entry().readable() != cluster.isReadable(id)) {
                update(topic, id);
            }
        }
    }

    void followClaim(PartitionId id) {
        KnownTopic topic = cluster.topic(id.topicId());
        if (topic != null) {
            update(topic, id);
        }
    }

    void followState() {
        Openness now = roster.openness(cluster.rulesOf(roster.groupId()));
        if (now != state) {
            remember(null, digestOf(now) - digestOf(state));
            state = now;
        }
    }

    private void update(KnownTopic topic, PartitionId id) {
        Claim claim = roster.claims().get(id);
        var entry = new PartitionEntry(
                topic.name(),
                topic.id().toString(),
                id.index(),
                cluster.isReadable(id),
                claim == null ? null : roster.holderOf(claim),
                claim == null ? null : claim.token());
        // The topic's id stands for its name, and the token for its holder.
        long sum = Digest.mix(
                Digest.mix(0, topic.id().getMostSignificantBits()), topic.id().getLeastSignificantBits());
        sum = Digest.mix(Digest.mix(sum, id.index()), entry.readable() ? 1 : 0);
        set(
                new PartitionName(topic.name(), id.index()),
                new Row(id, entry, Digest.mix(sum, claim == null ? -1 : claim.token())));
    }

    private void set(PartitionName name, @Nullable Row row) {
        Row before = row == null ? rows.remove(name) : rows.put(name, row);
        if (!Objects.equals(before, row)) {
            remember(name, (row == null ? 0 : row.digest()) - (before == null ? 0 : before.digest()));
        }
    }

    private void remember(@Nullable PartitionName name, long difference) {
        if (history.size() == Limits.MAX_REMEMBERED_CHANGES) {
            history.removeFirst();
        }
        history.addLast(new Change(digest, name));
        digest += difference;
    }

    private static long digestOf(Openness state) {
        return Digest.mix(0, state.label());
    }

    /** Null if the version is the current one. */
    @Nullable
    PartitionChanges since(@Nullable String version) {
        if (version().equals(version)) {
            return null;
        }
        var touched = new TreeSet<>(IN_ORDER);
        for (Iterator<Change> back = history.descendingIterator(); version != null && back.hasNext(); ) {
            Change change = back.next();
            if (change.name() != null) {
                touched.add(change.name());
            }
            if (Digest.version(change.digestBefore()).equals(version)) {
                return changesTo(touched);
            }
        }
        return new PartitionChanges(
                version(), true, state(), List.of(), List.copyOf(entries().values()));
    }

    private PartitionChanges changesTo(Set<PartitionName> touched) {
        var removed = new ArrayList<PartitionName>();
        var changed = new ArrayList<PartitionEntry>();
        for (PartitionName name : touched) {
            Row row = rows.get(name);
            if (row == null) {
                removed.add(name);
            } else {
                changed.add(row.entry());
            }
        }
        return new PartitionChanges(version(), false, state(), removed, changed);
    }

    /** A copy, in order. */
    Map<PartitionId, PartitionEntry> entries() {
        var entries = new LinkedHashMap<PartitionId, PartitionEntry>();
        rows.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(IN_ORDER))
                .forEach(row -> entries.put(row.getValue().id(), row.getValue().entry()));
        return entries;
    }
}
