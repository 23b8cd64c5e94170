package dev.headrace.bench.embed;

import dev.headrace.bench.rig.Contender;
import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.harness.Scratch;
import java.io.File;
import java.util.List;

/** Runs {@link FirstRecordProgram} in a new JVM with default flags, as a build tool would. */
public final class FirstRecordTimer {
    private FirstRecordTimer() {}

    /** One figure for each start. Only the first is in a cold JVM. */
    public static List<Double> seconds(Contender contender, int starts) {
        // Both have Kafka's class path, so that the clients and their logging are the same.
        String classPath = String.join(
                File.pathSeparator,
                Checkout.root().resolve("bench/target/classes").toString(),
                Checkout.kafkaTestKitClassPath(),
                Checkout.packaged("embedded", "headrace-embedded", ".jar").toString());
        try (var scratch = new Scratch("embedded")) {
            var command = new ProcessBuilder(
                    Checkout.java().toString(),
                    "-Djava.io.tmpdir=" + scratch.path(),
                    "-Dlog4j2.configurationFile="
                            + Checkout.root().resolve("system-tests/reference-kafka/tools-log4j2.properties"),
                    "-cp",
                    classPath,
                    FirstRecordProgram.class.getName(),
                    contender.name(),
                    Integer.toString(starts));
            return Processes.run(command, "")
                    .requireSuccess()
                    .lines()
                    .filter(line -> line.startsWith(FirstRecordProgram.RESULT))
                    .map(line -> Double.valueOf(line.substring(FirstRecordProgram.RESULT.length())))
                    .toList();
        }
    }
}
