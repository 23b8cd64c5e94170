package dev.headrace.systemtests.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.KafkaTools;
import dev.headrace.systemtests.harness.Processes;
import java.util.List;

/** One of the programs behind Kafka's {@code bin/kafka-*.sh} scripts, pointed at a broker. */
record Tool(Broker broker, String mainClass) {
    /** Runs a command line whose words are separated by spaces. It must succeed. */
    String run(String commandLine) {
        return run(commandLine, "");
    }

    String run(String commandLine, String input) {
        Processes.Result result = attempt(commandLine, input);
        String output = result.requireSuccess();
        // Several tools print a failure and still exit 0.
        assertThat(output + result.stderr()).doesNotContain("Error", "ERROR", "Exception");
        return output;
    }

    Processes.Result attempt(String commandLine, String input) {
        String[] words = (commandLine + " --bootstrap-server " + broker.bootstrap())
                .strip()
                .split(" ", -1);
        return Processes.run(KafkaTools.command(mainClass, words), input);
    }

    /** The lines of the output, with the padding between columns reduced to one space. */
    List<String> rows(String commandLine) {
        return run(commandLine)
                .lines()
                .map(line -> line.strip().replaceAll("\\s+", " "))
                .toList();
    }
}
