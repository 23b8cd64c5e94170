package dev.headrace.cluster.balance;

import java.util.function.ToIntFunction;

/** The range of counts that is even enough to leave alone. */
record Evenness(double low, double high) {
    private static final double TOLERANCE = 0.05;

    /** Nodes that are down or drained count too, so that their absence changes nothing for the others. */
    static Evenness of(Layout layout, ToIntFunction<Site> count) {
        double mean = layout.staying().stream().mapToInt(count).average().orElse(0);
        return new Evenness(mean * (1 - TOLERANCE), mean * (1 + TOLERANCE));
    }

    /** Whether one should pass from a node with so many to a node with so few. */
    boolean callsForMove(int many, int few) {
        return many - few >= 2 && (many > high || few < low);
    }
}
