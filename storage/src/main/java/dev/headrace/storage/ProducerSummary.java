package dev.headrace.storage;

/** One producer that a log knows. Whatever it does not know of it is -1. */
public record ProducerSummary(
        long producerId,
        short epoch,
        int lastSequence,
        long lastTimestampMs,
        int coordinatorEpoch,
        long transactionStartOffset) {}
