package dev.headrace.bench.report;

/**
 * A bound on the ratio of Headrace's median to Kafka's.
 *
 * @param isAlone it bounds Headrace's median itself, whatever Kafka does
 */
public record Target(boolean isLowerBound, double ratio, boolean isAlone) {
    public static Target atLeast(double ratio) {
        return new Target(true, ratio, false);
    }

    public static Target atMost(double ratio) {
        return new Target(false, ratio, false);
    }

    public Target alone() {
        return new Target(isLowerBound, ratio, true);
    }

    public boolean isMetBy(double measuredRatio) {
        return isLowerBound ? measuredRatio >= ratio : measuredRatio <= ratio;
    }

    @Override
    public String toString() {
        return (isAlone ? "Headrace " : "") + (isLowerBound ? "at least " : "at most ") + ratio;
    }
}
