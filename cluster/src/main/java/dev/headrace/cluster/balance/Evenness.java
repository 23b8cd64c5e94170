package dev.headrace.cluster.balance;

import java.util.function.ToIntFunction;

/** The range of counts that is even enough to leave alone. */
record Evenness(double low, double high) {
    private static final double TOLERANCE = 0.05;
    private static final double ROUGH_TOLERANCE = 0.1;

    /** Nodes that are down or drained count too, so that their absence changes nothing for the others. */
    static Evenness of(Layout layout, ToIntFunction<Site> count) {
        double mean = mean(layout, count);
        return new Evenness(mean * (1 - TOLERANCE), mean * (1 + TOLERANCE));
    }

    /** A wider range, for what is costly to mend. */
    static Evenness rough(Layout layout, ToIntFunction<Site> count) {
        double mean = mean(layout, count);
        double slack = Math.max(1, mean * ROUGH_TOLERANCE);
        return new Evenness(mean - slack, mean + slack);
    }

    private static double mean(Layout layout, ToIntFunction<Site> count) {
        return layout.staying().stream().mapToInt(count).average().orElse(0);
    }

    /** Whether one should pass from a node with so many to a node with so few. */
    boolean callsForMove(int many, int few) {
        return many - few >= 2 && (many > high || few < low);
    }
}
