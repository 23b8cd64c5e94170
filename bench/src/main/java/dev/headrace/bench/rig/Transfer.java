package dev.headrace.bench.rig;

/** So many bytes of record values, moved in so much time. A megabyte is a million bytes. */
public record Transfer(long bytes, long nanos) {
    public double mbPerSecond() {
        return bytes / 1e6 / (nanos / 1e9);
    }

    public double gigabytes() {
        return bytes / 1e9;
    }
}
