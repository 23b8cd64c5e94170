package dev.headrace.storage;

import java.util.List;

/** The leader epochs that have batches in a log, ascending, each with the offset of its first batch. */
public record EpochHistory(List<EpochStart> starts) {
    /** The first offset written under a leader epoch. */
    public record EpochStart(int epoch, long startOffset) {}
}
