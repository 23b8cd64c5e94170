package dev.headrace.bench.scenario;

import dev.headrace.bench.assign.AssignmentTimer;
import dev.headrace.bench.assign.Shape;
import dev.headrace.bench.report.Row;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** How long each broker's assignors compute when one member joins a large group. No broker runs them. */
final class GroupAssignment implements GroupScenario {
    @Override
    public String name() {
        return "group-assignment";
    }

    @Override
    public List<Row> run(Rig rig) {
        Duration time = rig.scale().warms() ? rig.scale().produceTime().dividedBy(2) : Duration.ZERO;
        Results<Map<Shape, Double>> results = rig.alternate(contender -> {
            rig.settle();
            return AssignmentTimer.millisByShape(contender, time);
        });
        return Stream.of(Shape.values())
                .map(shape -> results.row(shape.measure(), millis -> Objects.requireNonNull(millis.get(shape))))
                .toList();
    }
}
