package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Samples;
import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.Rig;
import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.planning.PlannerCase;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/** The balancer's planner alone, on made-up clusters of two sizes. Kafka has none. */
final class Planning implements Scenario {
    private record Figures(long nanos, long allocatedBytes, long inputBytes, int moves) {
        static Figures parse(String line) {
            String[] words = line.split(" ", -1);
            return new Figures(
                    Long.parseLong(words[0]),
                    Long.parseLong(words[1]),
                    Long.parseLong(words[2]),
                    Integer.parseInt(words[3]));
        }
    }

    @Override
    public String name() {
        return "planner";
    }

    @Override
    public List<Row> run(Rig rig) {
        List<Row> rows = new ArrayList<>();
        if (rig.contenders().contains(Contender.HEADRACE)) {
            for (int nodes : rig.scale().warmUpBytes() > 0 ? List.of(100, 1000) : List.of(50)) {
                rows.addAll(measure(nodes, rig.scale().rounds()));
            }
        }
        return rows;
    }

    private static List<Row> measure(int nodes, int rounds) {
        List<List<Figures>> runs =
                Stream.generate(() -> runOnce(nodes)).limit(rounds).toList();
        List<Row> rows = new ArrayList<>();
        for (PlannerCase each : PlannerCase.values()) {
            List<Figures> figures = figuresOf(each, runs);
            String plan = String.format(
                    Locale.ROOT,
                    "Plan, %,d nodes, %s (%,d moves)",
                    nodes,
                    each.label(),
                    figures.get(0).moves());
            rows.add(row(plan + ", ms", figures, run -> run.nanos() / 1e6));
            rows.add(row(plan + ", MB allocated", figures, run -> run.allocatedBytes() / 1e6));
        }
        rows.add(row(
                String.format(
                        Locale.ROOT, "Image and loads of %,d replicas, MB", nodes * PlannerCase.REPLICAS_PER_NODE),
                figuresOf(PlannerCase.AT_REST, runs),
                run -> run.inputBytes() / 1e6));
        return rows;
    }

    @SuppressWarnings("EnumOrdinal") // The process prints a line for each case, in order.
    private static List<Figures> figuresOf(PlannerCase which, List<List<Figures>> runs) {
        return runs.stream().map(run -> run.get(which.ordinal())).toList();
    }

    private static Row row(String measure, List<Figures> runs, Function<Figures, Double> value) {
        return new Row(measure, new Samples(runs.stream().map(value).toList()), null, null);
    }

    private static List<Figures> runOnce(int nodes) {
        String classPath = System.getProperty("java.class.path") + File.pathSeparator
                + Checkout.root().resolve("cli/target/lib") + File.separator + "*";
        var command = new ProcessBuilder(
                Checkout.java().toString(),
                "-Xms512m",
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-cp",
                classPath,
                PlannerCase.class.getPackageName() + ".PlannerRun",
                Integer.toString(nodes));
        return Processes.run(command, "")
                .requireSuccess()
                .lines()
                .map(Figures::parse)
                .toList();
    }
}
