package dev.headrace.cluster.balance;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A plan while it is made: the partitions that were changed in the {@link Layout}, in order, and those that are stuck. */
final class Draft {
    private static final int EXAMPLES = 3;

    private record Stuck(Obstacle.Cause cause, int nodeId) {}

    private final Set<Row> changed = new HashSet<>();
    private final List<List<Row>> steps = new ArrayList<>();
    private final Map<Stuck, List<Row>> stuck = new LinkedHashMap<>();

    /** However often a partition is changed, it makes one move. */
    void note(Row row) {
        if (row.isChanged() && changed.add(row)) {
            steps.add(List.of(row));
        }
    }

    /** For moves that are an improvement only together. */
    void noteTogether(List<Row> rows) {
        changed.addAll(rows);
        steps.add(rows);
    }

    void noteStuck(Row row, Obstacle.Cause cause, int nodeId) {
        stuck.computeIfAbsent(new Stuck(cause, nodeId), key -> new ArrayList<>())
                .add(row);
    }

    boolean has(Row row) {
        return changed.contains(row);
    }

    int size() {
        return changed.size();
    }

    boolean isEmpty() {
        return changed.isEmpty();
    }

    boolean isFull() {
        return size() >= Planner.MAX_PLANNED;
    }

    /** The moves of a step start together or not at all. */
    List<List<Row>> steps() {
        return steps;
    }

    List<Obstacle> obstacles() {
        List<Obstacle> obstacles = new ArrayList<>();
        stuck.forEach((key, rows) -> obstacles.add(new Obstacle(
                key.cause(),
                key.nodeId(),
                rows.size(),
                rows.stream().limit(EXAMPLES).map(Row::name).toList())));
        return obstacles;
    }
}
