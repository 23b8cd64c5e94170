package dev.headrace.bench;

import dev.headrace.bench.report.Machine;
import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Table;
import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.Profiler;
import dev.headrace.bench.rig.Rig;
import dev.headrace.bench.rig.Scale;
import dev.headrace.bench.scenario.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The program behind {@code scripts/bench}. */
@Command(
        name = "scripts/bench",
        sortOptions = false,
        description = "Measures Headrace against Apache Kafka on this machine.",
        footer = {
            "",
            "The brokers keep their data under $BENCH_DIR (default: bench/target/scratch).",
            "Exits 0 when every run passed its checks, whether or not the targets were met."
        })
public final class Bench implements Callable<Integer> {
    @Parameters(
            paramLabel = "SCENARIO",
            completionCandidates = ScenarioNames.class,
            description = "Any of ${COMPLETION-CANDIDATES}. The last three each select several. Default: all.")
    List<String> names = new ArrayList<>();

    @Option(names = "--rounds", paramLabel = "N", description = "Timed runs of each broker. Default: 5.")
    @Nullable
    Integer rounds;

    @Option(names = "--smoke", description = "A tiny size that only proves that the benchmark works.")
    boolean smoke;

    @Option(names = "--only", paramLabel = "headrace|kafka", description = "Run one broker, with no ratios.")
    @Nullable
    Contender only;

    @Option(
            names = "--profile",
            paramLabel = "cpu|alloc|wall",
            description = "Profile Headrace's timed runs; writes collapsed stacks to bench/target/profiles.")
    Profiler.@Nullable Event profile;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        Path scratch = Path.of(System.getProperty("java.io.tmpdir"));
        String mistake = findMistake(scratch);
        if (mistake != null) {
            System.err.println(mistake);
            return CommandLine.ExitCode.USAGE;
        }
        Scale size = smoke ? Scale.SMOKE : Scale.FULL;
        Scale scale = rounds == null ? size : size.withRounds(rounds);
        System.out.println(Machine.describe(scratch));

        List<Row> rows = new ArrayList<>();
        try (var rig = new Rig(only == null ? List.of(Contender.values()) : List.of(only), scale, profile)) {
            for (Scenario scenario : Scenario.all()) {
                if (names.isEmpty() || names.stream().anyMatch(name -> selects(name, scenario))) {
                    rig.begin(scenario.name(), scenario.layout());
                    List<Row> measured = scenario.run(rig);
                    rig.end();
                    rows.addAll(measured);
                }
            }
        } finally {
            // A failure in a late scenario should not cost the figures of the earlier ones.
            System.out.println();
            System.out.print(Table.render(rows, !smoke && profile == null));
            System.out.printf(
                    "%nMedian (lowest-highest) of %d timed runs, or of the failed nodes; Headrace over Kafka.%n",
                    scale.rounds());
        }
        if (smoke || profile != null) {
            System.out.println("Smoke and profiled runs are not measurements, so no target is judged.");
        }
        return CommandLine.ExitCode.OK;
    }

    private static boolean selects(String name, Scenario scenario) {
        return name.equals(scenario.name()) || scenario.selections().contains(name);
    }

    private @Nullable String findMistake(Path scratch) throws IOException {
        for (String name : names) {
            if (Scenario.all().stream().noneMatch(scenario -> selects(name, scenario))) {
                return "There is no scenario '" + name + "'. Choose from " + String.join(", ", new ScenarioNames());
            }
        }
        if (rounds != null && rounds < 1) {
            return "--rounds must be at least 1";
        }
        if (profile != null && only == Contender.KAFKA) {
            return "--profile attaches to Headrace; drop it or --only kafka";
        }
        if (!Files.exists(Path.of("/proc/self/stat"))) {
            return "The benchmark reads CPU time and memory from /proc; run it on Linux";
        }
        if (!smoke && Files.getFileStore(scratch).type().equals("tmpfs")) {
            return scratch + " is in memory, where a sync costs nothing; set BENCH_DIR to a directory on a disk";
        }
        return null;
    }

    static final class ScenarioNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Stream.concat(
                            Scenario.all().stream().map(Scenario::name),
                            Scenario.all().stream()
                                    .flatMap(scenario -> scenario.selections().stream())
                                    .distinct())
                    .iterator();
        }
    }
}
