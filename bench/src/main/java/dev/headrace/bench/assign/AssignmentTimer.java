package dev.headrace.bench.assign;

import dev.headrace.bench.rig.Contender;
import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Processes;
import java.io.File;
import java.net.URI;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/** Runs {@link AssignmentProgram} on a broker's own class path. */
public final class AssignmentTimer {
    private AssignmentTimer() {}

    /** The median time of a call for each {@link Shape}, each of which is run for about {@code time}. */
    public static Map<Shape, Double> millisByShape(Contender contender, Duration time) {
        String libraries = contender == Contender.KAFKA
                ? Checkout.kafkaClassPath()
                : Checkout.root().resolve("cli/target/lib/*").toString();
        var command = new ProcessBuilder(
                Checkout.java().toString(),
                "-Xms1g",
                "-Xmx1g",
                "-XX:+UseParallelGC",
                "-cp",
                ownClasses() + File.pathSeparator + libraries,
                AssignmentProgram.class.getName(),
                contender.name(),
                time.toString());
        var millis = new EnumMap<Shape, Double>(Shape.class);
        Processes.run(command, "")
                .requireSuccess()
                .lines()
                .map(line -> line.split(" ", -1))
                .filter(words -> words[0].equals(AssignmentProgram.RESULT))
                .forEach(words -> millis.put(Shape.valueOf(words[1]), Double.valueOf(words[2])));
        return millis;
    }

    private static File ownClasses() {
        var location =
                AssignmentTimer.class.getProtectionDomain().getCodeSource().getLocation();
        return new File(URI.create(location.toString()));
    }
}
