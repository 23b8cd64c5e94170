package dev.headrace.bench.assign;

import dev.headrace.bench.report.Samples;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;

/** Prints how many milliseconds one broker's assignors take for each {@link Shape} when its last member joins. */
final class AssignmentProgram {
    static final String RESULT = "ms";

    private AssignmentProgram() {}

    public static void main(String[] arguments) {
        Assigning<?> assigning = arguments[0].equals("KAFKA") ? new KafkaAssigning() : new HeadraceAssigning();
        Duration time = Duration.parse(arguments[1]);
        if (!time.isZero()) {
            // Or the first shape would be timed while the compiler is still at work.
            List.of(Shape.values())
                    .forEach(shape ->
                            medianMillis(assigning, shape, time.multipliedBy(3).dividedBy(4)));
        }
        for (Shape shape : Shape.values()) {
            System.out.println(RESULT + " " + shape + " " + medianMillis(assigning, shape, time.dividedBy(4)));
        }
    }

    private static <A> double medianMillis(Assigning<A> assigning, Shape shape, Duration time) {
        List<Shape.Member> members = shape.members();
        A before = assigning
                .prepare(shape, members.subList(0, members.size() - 1), null)
                .get();
        Supplier<A> call = assigning.prepare(shape, members, before);
        var millis = new ArrayList<Double>();
        long firstNanos = System.nanoTime();
        A result;
        do {
            long startNanos = System.nanoTime();
            result = call.get();
            millis.add((System.nanoTime() - startNanos) / 1e6);
        } while (System.nanoTime() - firstNanos < time.toNanos());
        check(assigning, shape, result);
        return new Samples(millis).median();
    }

    private static <A> void check(Assigning<A> assigning, Shape shape, A result) {
        var given = new HashSet<Map.Entry<Uuid, Integer>>();
        for (var member : shape.members()) {
            int countBefore = given.size();
            assigning
                    .partitionsOf(result, member.id())
                    .forEach((topic, indexes) -> indexes.forEach(index -> {
                        if (!member.topics().contains(topic) || !given.add(Map.entry(topic, index))) {
                            throw new IllegalStateException(
                                    shape + ": " + member.id() + " must not have " + topic + "-" + index);
                        }
                    }));
            if (given.size() == countBefore) {
                throw new IllegalStateException(shape + ": " + member.id() + " got nothing");
            }
        }
        if (given.size() != shape.topics().size() * Shape.PARTITIONS_PER_TOPIC) {
            throw new IllegalStateException(shape + ": only " + given.size() + " partitions were assigned");
        }
    }
}
