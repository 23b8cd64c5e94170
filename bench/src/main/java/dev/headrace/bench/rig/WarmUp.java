package dev.headrace.bench.rig;

import dev.headrace.bench.report.Samples;
import java.util.ArrayList;
import java.util.List;

/** Decides when untimed runs have stopped getting faster. */
final class WarmUp {
    private static final double TOLERATED_GAIN = 1.05;
    private static final int MAX_RUNS_PAST_MINIMUM = 10;

    private final int window;
    private final long minBytes;
    private final List<Double> rates = new ArrayList<>();
    private long bytes;
    private int runsPastMinimum;

    /** Compares the median of the last {@code window} runs with that of the {@code window} before them. */
    WarmUp(int window, long minBytes) {
        this.window = window;
        this.minBytes = minBytes;
    }

    void add(Transfer run) {
        bytes += run.bytes();
        add(run.mbPerSecond());
    }

    /** A run that moves no records, such as one of commits. */
    void add(double rate) {
        rates.add(rate);
        if (bytes >= minBytes) {
            runsPastMinimum++;
        }
    }

    boolean isLevel() {
        int count = rates.size();
        if (bytes < minBytes || count < 2 * window) {
            return false;
        }
        double latest = new Samples(rates.subList(count - window, count)).median();
        double earlier = new Samples(rates.subList(count - 2 * window, count - window)).median();
        return latest <= earlier * TOLERATED_GAIN;
    }

    boolean isOver() {
        return isLevel() || runsPastMinimum >= MAX_RUNS_PAST_MINIMUM;
    }

    @Override
    public String toString() {
        return (isLevel() ? "level" : "STILL RISING")
                + (bytes > 0 ? " after " + bytes / 1_000_000 + " MB; MB/s " : "; per second ")
                + rates.stream().map(Math::round).toList();
    }
}
