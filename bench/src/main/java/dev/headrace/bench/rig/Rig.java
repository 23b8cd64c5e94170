package dev.headrace.bench.rig;

import dev.headrace.systemtests.harness.Processes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Gives each broker the same treatment. The benchmark's main thread owns it. Progress goes to standard error. */
public final class Rig implements AutoCloseable {
    private static final Duration QUIET_TIME = Duration.ofMillis(200);
    // For each node, at most one clock tick of CPU time, and the writes of a metadata log's heartbeat, in QUIET_TIME.
    private static final double QUIET_CPU_SECONDS = 0.015;
    private static final long QUIET_WRITTEN_BYTES = 256 * 1024;
    private static final int FIRST_WARM_UP_WINDOW = 3;

    private final List<Contender> contenders;
    private final Scale scale;
    private final @Nullable Profiler profiler;
    private final Map<Contender, Subject> subjects = new EnumMap<>(Contender.class);
    private final Set<Contender> warm = EnumSet.noneOf(Contender.class);
    private final long startNanos = System.nanoTime();
    private String scenario = "";
    private Layout layout = Layout.ONE_NODE;

    public Rig(List<Contender> contenders, Scale scale, Profiler.@Nullable Event profile) {
        this.contenders = List.copyOf(contenders);
        this.scale = scale;
        profiler = profile == null ? null : new Profiler(profile);
    }

    public Scale scale() {
        return scale;
    }

    public List<Contender> contenders() {
        return contenders;
    }

    /** A smoke run leaves out Kafka unless it is alone, since it takes ten seconds to get over each kill. */
    public List<Contender> contendersToKill() {
        return scale.warms() ? contenders : contenders.subList(0, 1);
    }

    /** Names the scenario in progress lines and profiles, and stops the brokers of another layout. */
    public void begin(String name, Layout needed) {
        scenario = name;
        if (needed != layout) {
            stopBrokers();
            layout = needed;
        }
    }

    /** Whoever next asks for a shared broker gets a new one. */
    public void stopBrokers() {
        subjects.values().forEach(Subject::close);
        subjects.clear();
        warm.clear();
    }

    /** Fails if a node was declared dead during the scenario though nothing was done to it. */
    public void end() {
        subjects.values().forEach(subject -> subject.requireNoDeathsBut(Set.of()));
    }

    /** The contender's shared broker, which is started on first use, for a scenario that moves few records. */
    public Subject started(Contender contender) {
        return subjects.computeIfAbsent(contender, first -> Subject.start(contender, layout));
    }

    /** The contender's shared broker, which is started and warmed on first use. */
    public Subject warmed(Contender contender) {
        Subject subject = started(contender);
        if (!warm.add(contender)) {
            return subject;
        }
        Scale warmUp = layout.nodes() == 1 ? scale : scale.forClusterWarmUp();
        warm(
                contender,
                new WarmUp(FIRST_WARM_UP_WINDOW, warmUp.warmUpBytes()),
                runs -> runs.add(writeAndRead(subject, Map.of(), Workload.DEFAULT, warmUp)));
        return subject;
    }

    /** One untimed producer run on a topic of its own, read back and deleted. */
    public Transfer writeAndRead(Subject subject, Map<String, String> topicSettings, Workload workload) {
        return writeAndRead(subject, topicSettings, workload, scale);
    }

    private static Transfer writeAndRead(
            Subject subject, Map<String, String> topicSettings, Workload workload, Scale size) {
        try (Topic topic = subject.createTopic(topicSettings, workload)) {
            Transfer written = topic.produce(size.produceTime(), size.maxTopicBytes());
            topic.readBack();
            return written;
        }
    }

    /** Repeats a scenario's own load until it gets no faster, since it may take paths that are still cold. */
    public void warmUntilLevel(Function<Subject, Transfer> load) {
        for (Contender contender : contenders) {
            Subject subject = warmed(contender);
            warm(contender, new WarmUp(1, 0), runs -> runs.add(load.apply(subject)));
        }
    }

    /** The same for a load that shares no path with the first warm-up, and so gets as long a one. It returns its rate. */
    public void warmFromCold(ToDoubleFunction<Contender> load) {
        for (Contender contender : contenders) {
            warm(contender, new WarmUp(FIRST_WARM_UP_WINDOW, 0), runs -> runs.add(load.applyAsDouble(contender)));
        }
    }

    /** Runs a trial once for each broker and keeps no result, for trials that have no throughput to level. */
    public void rehearse(Consumer<Contender> trial) {
        if (scale.warms()) {
            contenders.forEach(trial);
        }
    }

    /** Gives the brokers turns in the order AB BA AB..., so that neither gains from a drift of the machine. */
    public <T> Results<T> alternate(Function<Contender, T> trial) {
        return alternate(scale.rounds(), trial);
    }

    /** The same, for a scenario that sets its own number of rounds. */
    public <T> Results<T> alternate(int rounds, Function<Contender, T> trial) {
        return alternate(contenders, rounds, trial);
    }

    /** The same, for some of the brokers. */
    public <T> Results<T> alternate(List<Contender> takingPart, int rounds, Function<Contender, T> trial) {
        var results = new Results<T>();
        List<Contender> order = new ArrayList<>(takingPart);
        for (int round = 1; round <= rounds; round++) {
            for (Contender contender : order) {
                T result = trial.apply(contender);
                progress(contender, "round " + round + ": " + result);
                results.add(contender, result);
            }
            Collections.reverse(order);
        }
        return results;
    }

    /** Times a transfer on a quiet machine. The broker is also charged the CPU time of work that it put off. */
    public Throughput measure(Subject subject, Supplier<Transfer> load) {
        settle();
        double cpuBefore = subject.cpuSeconds();
        Transfer transfer = profiled(subject, load);
        settle();
        double cpuSeconds = subject.cpuSeconds() - cpuBefore;
        return new Throughput(transfer.mbPerSecond(), cpuSeconds / transfer.gigabytes());
    }

    /** Runs the timed part of a trial, under the profiler if one was asked for. */
    public <T> T profiled(Subject subject, Supplier<T> timedPart) {
        if (profiler == null || subject.contender() != Contender.HEADRACE) {
            return timedPart.get();
        }
        Map<Long, String> profiles = new LinkedHashMap<>();
        for (Usage node : subject.usages()) {
            profiles.put(node.pid(), layout.nodes() == 1 ? scenario : scenario + "-node" + (profiles.size() + 1));
        }
        profiles.forEach(profiler::start);
        T result = timedPart.get();
        profiles.forEach(profiler::stop);
        return result;
    }

    /** Writes out every dirty page of the brokers' file system, and waits until no broker computes or writes. */
    public void settle() {
        long deadlineNanos = System.nanoTime() + scale.maxSettleTime().toNanos();
        do {
            Processes.run(new ProcessBuilder("sync", "-f", System.getProperty("java.io.tmpdir")), "")
                    .requireSuccess();
            if (staysQuiet()) {
                return;
            }
        } while (System.nanoTime() - deadlineNanos < 0);
        System.err.println(
                "The brokers were still busy after " + scale.maxSettleTime().toMillis() + " ms; going on");
    }

    private boolean staysQuiet() {
        List<Usage> usages = subjects.values().stream()
                .flatMap(subject -> subject.usages().stream())
                .toList();
        double cpuBefore = usages.stream().mapToDouble(Usage::cpuSeconds).sum();
        long writtenBefore = usages.stream().mapToLong(Usage::writtenBytes).sum();
        Processes.sleep(QUIET_TIME);
        return usages.stream().mapToDouble(Usage::cpuSeconds).sum() - cpuBefore <= QUIET_CPU_SECONDS * layout.nodes()
                && usages.stream().mapToLong(Usage::writtenBytes).sum() - writtenBefore
                        <= QUIET_WRITTEN_BYTES * layout.nodes();
    }

    private void warm(Contender contender, WarmUp warmUp, Consumer<WarmUp> run) {
        if (!scale.warms()) {
            return;
        }
        while (!warmUp.isOver()) {
            run.accept(warmUp);
        }
        progress(contender, "warm-up: " + warmUp);
    }

    private void progress(Contender contender, String text) {
        long seconds = Duration.ofNanos(System.nanoTime() - startNanos).toSeconds();
        System.err.printf("%4d s  %-26s %-8s  %s%n", seconds, scenario, contender, text);
    }

    @Override
    public void close() {
        subjects.values().forEach(Subject::close);
        if (profiler != null) {
            profiler.close();
        }
    }
}
