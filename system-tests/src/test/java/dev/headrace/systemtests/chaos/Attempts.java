package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.load.Anomalies;
import dev.headrace.systemtests.load.Anomaly;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** What a node answered to the numbered records of one {@link DiskDrills drill}, and the checks of that. */
final class Attempts {
    enum Outcome {
        ACCEPTED,
        REFUSED,
        /** A busy node may lose its leadership for a moment, with or without the record. */
        UNKNOWN
    }

    private final Anomalies anomalies;
    private final List<Outcome> outcomes = new ArrayList<>();

    Attempts(Anomalies anomalies) {
        this.anomalies = anomalies;
    }

    int nextNumber() {
        return outcomes.size();
    }

    Outcome note(Errors error, @Nullable String message) {
        Outcome outcome = switch (error) {
            case NONE -> Outcome.ACCEPTED;
            case NOT_LEADER_OR_FOLLOWER, UNKNOWN_TOPIC_OR_PARTITION, REQUEST_TIMED_OUT -> Outcome.UNKNOWN;
            default -> Outcome.REFUSED;
        };
        boolean namesCause =
                error == Errors.KAFKA_STORAGE_ERROR && String.valueOf(message).contains("disk is nearly full");
        if (outcome == Outcome.REFUSED && !namesCause) {
            anomalies.add(Anomaly.FULL_DISK_MISHANDLED, "a record got " + error + ": " + message);
        }
        outcomes.add(outcome);
        return outcome;
    }

    /** For the numbers in the log, once the disk has had room for long enough. */
    void check(List<Integer> stored) {
        int lastRefusal = outcomes.lastIndexOf(Outcome.REFUSED);
        // A refusal before the first success is left over from an earlier fault.
        if (lastRefusal < outcomes.indexOf(Outcome.ACCEPTED)) {
            anomalies.add(Anomaly.FULL_DISK_MISHANDLED, "none of " + outcomes.size() + " records was refused");
        } else if (outcomes.lastIndexOf(Outcome.ACCEPTED) < lastRefusal) {
            anomalies.add(Anomaly.FULL_DISK_MISHANDLED, "writing did not resume when there was room");
        }
        for (int number = 0; number < outcomes.size(); number++) {
            if (outcomes.get(number) == Outcome.ACCEPTED && !stored.contains(number)) {
                anomalies.add(Anomaly.LOST, "a disk that filled up lacks record " + number);
            } else if (outcomes.get(number) == Outcome.REFUSED && stored.contains(number)) {
                anomalies.add(Anomaly.DUPLICATED, "a disk that filled up has the refused record " + number);
            }
        }
    }
}
