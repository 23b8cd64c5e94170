package dev.headrace.storage;

/** A record that was found by its timestamp. */
public record TimestampMatch(long offset, long timestampMs, int leaderEpoch) {}
