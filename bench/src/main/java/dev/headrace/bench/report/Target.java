package dev.headrace.bench.report;

/** A bound on the ratio of Headrace's median to Kafka's. */
public record Target(boolean isLowerBound, double ratio) {
    public static Target atLeast(double ratio) {
        return new Target(true, ratio);
    }

    public static Target atMost(double ratio) {
        return new Target(false, ratio);
    }

    public boolean isMetBy(double measuredRatio) {
        return isLowerBound ? measuredRatio >= ratio : measuredRatio <= ratio;
    }

    @Override
    public String toString() {
        return (isLowerBound ? "at least " : "at most ") + ratio;
    }
}
