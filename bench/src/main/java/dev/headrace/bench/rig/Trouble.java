package dev.headrace.bench.rig;

import dev.headrace.systemtests.harness.Broker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Why a cluster may have stopped working, so that a limit of the machine is not taken for one of the broker. */
public final class Trouble {
    private static final Pattern EXHAUSTION = Pattern.compile("Too many open files|OutOfMemoryError: [\\w ]+");

    private Trouble() {}

    public static String of(Subject subject) {
        List<? extends Broker> nodes = subject.cluster().nodes();
        List<String> causes =
                nodes.stream().flatMap(Trouble::firstExhaustion).distinct().toList();
        return nodes.stream().filter(Broker::isRunning).count() + " of " + nodes.size() + " nodes were running"
                + (causes.isEmpty() ? "" : ", and the logs say '" + String.join("' and '", causes) + "'")
                + ". A process may open "
                + new Usage(ProcessHandle.current().pid()).maxOpenFiles() + " files here.";
    }

    private static Stream<String> firstExhaustion(Broker node) {
        try (Stream<String> lines = Files.lines(node.logFile(), StandardCharsets.ISO_8859_1)) {
            return lines
                    .flatMap(line -> EXHAUSTION.matcher(line).results())
                    .map(MatchResult::group)
                    .findFirst()
                    .stream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
