package dev.headrace.server.lag;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.protocol.PartitionId;
import dev.headrace.server.groups.Coordinators.Here;
import dev.headrace.server.lag.LagLookup.Position;
import dev.headrace.server.metrics.MetricSource;
import dev.headrace.server.metrics.Samples;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The lag of the groups that this node coordinates, for each topic that they have offsets in.
 *
 * @param maxPairs how many pairs of group and topic are shown, those furthest behind first
 */
public record LagMetrics(Here here, LagLookup lookup, int maxPairs) implements MetricSource {
    private static final long GATHER_SECONDS = 1;
    private static final long LOOKUP_SECONDS = 3;
    private static final int MAX_POSITIONS = 50_000;
    private static final int MAX_NAME_CHARS = 249;
    private static final String RECORDS = "headrace_group_lag_records";
    private static final String AGE = "headrace_group_lag_seconds";

    private record Committed(String groupId, PartitionId partition, long offset) {}

    private record Pair(String groupId, String topic) {}

    private record Measured(Pair pair, Lag lag) {}

    /** The text of a scrape, without the series that name a group and a topic. */
    public static String withoutNames(String metrics) {
        return metrics.replaceAll("(?md)^(" + RECORDS + "|" + AGE + ")\\{.*\n", "");
    }

    @Override
    public void report(Samples samples) {
        if (maxPairs == 0) {
            return;
        }
        Map<Pair, List<Position>> positions = positions(here.cluster().image());
        Set<Position> asked = new HashSet<>();
        List<Pair> pairs = new ArrayList<>();
        positions.forEach((pair, own) -> {
            if (pair.groupId().length() <= MAX_NAME_CHARS && asked.size() + own.size() <= MAX_POSITIONS) {
                asked.addAll(own);
                pairs.add(pair);
            }
        });
        Map<Position, Lag> lags = lookup.of(asked)
                .completeOnTimeout(Map.of(), LOOKUP_SECONDS, SECONDS)
                .join();
        List<Measured> shown = pairs.stream()
                .map(pair -> new Measured(pair, total(Objects.requireNonNull(positions.get(pair)), lags)))
                .sorted(Comparator.comparingLong((Measured each) -> each.lag().records())
                        .reversed())
                .limit(maxPairs)
                .toList();
        for (Measured each : shown) {
            report(
                    samples,
                    RECORDS,
                    "Offsets that a group has yet to read",
                    each.pair(),
                    each.lag().records());
            long seconds = Math.floorDiv(each.lag().ageMs(), 1000);
            report(samples, AGE, "Age of a group's oldest unread record", each.pair(), seconds);
        }
        samples.gauge(
                "headrace_group_lag_omitted",
                "Pairs of group and topic whose lag is not shown",
                positions.size() - shown.size());
    }

    private static void report(Samples samples, String name, String help, Pair pair, long value) {
        String[] labels = {"group", pair.groupId(), "topic", pair.topic()};
        if (value == Lag.UNKNOWN) {
            samples.unknownGauge(name, help, labels);
        } else {
            samples.gauge(name, help, value, labels);
        }
    }

    private static Lag total(List<Position> positions, Map<Position, Lag> lags) {
        return positions.stream()
                .map(position -> lags.getOrDefault(position, Lag.UNMEASURED))
                .reduce(Lag.NONE, Lag::plus);
    }

    private Map<Pair, List<Position>> positions(ClusterImage image) {
        var ownViews = new GroupOwnedViews(image);
        Map<Pair, List<Position>> positions = new HashMap<>();
        for (Committed committed : committedHere(image)) {
            Topic topic = image.topicOrView(committed.partition().topicId());
            if (topic != null && committed.offset() >= 0) {
                var pair = new Pair(committed.groupId(), topic.name());
                PartitionId read = ownViews.readBy(committed.groupId(), committed.partition());
                positions.computeIfAbsent(pair, first -> new ArrayList<>()).add(new Position(read, committed.offset()));
            }
        }
        return positions;
    }

    /** Without the groups of a partition that is being loaded. */
    private List<Committed> committedHere(ClusterImage image) {
        Topic offsets = Objects.requireNonNull(image.topic(Topic.OFFSETS), "a formed cluster has it");
        var parts = new ArrayList<CompletableFuture<List<Committed>>>();
        for (int index = 0; index < offsets.partitions().size(); index++) {
            if (offsets.partitions().get(index).leader() == here.cluster().localNodeId()) {
                parts.add(here.groups()
                        .callPartition(index, LagMetrics::committedIn)
                        .exceptionally(loading -> List.of())
                        .completeOnTimeout(List.of(), GATHER_SECONDS, SECONDS));
            }
        }
        return parts.stream().flatMap(part -> part.join().stream()).toList();
    }

    private static List<Committed> committedIn(GroupHost host) {
        var all = new ArrayList<Committed>();
        host.forEachGroup((groupId, group) -> host.offsetsOf(groupId)
                .forEach((partition, offset) -> all.add(new Committed(groupId, partition, offset.offset()))));
        return all;
    }
}
