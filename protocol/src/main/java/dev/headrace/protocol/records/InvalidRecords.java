package dev.headrace.protocol.records;

import dev.headrace.protocol.Refusal;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** A batch refused for some of its records, which the reply names so that the client can fail just those (KIP-467). */
public final class InvalidRecords extends Refusal {
    private final List<Fault> faults;

    /** What is wrong with the record at an index of the batch. */
    public record Fault(int index, Errors error, String reason) {}

    InvalidRecords(List<Fault> faults) {
        super(errorOf(faults), "The batch was not stored. " + faults.get(0).reason());
        this.faults = List.copyOf(faults);
    }

    public List<Fault> faults() {
        return faults;
    }

    private static Errors errorOf(List<Fault> faults) {
        boolean badTime = faults.stream().anyMatch(fault -> fault.error() == Errors.INVALID_TIMESTAMP);
        return badTime ? Errors.INVALID_TIMESTAMP : Errors.INVALID_RECORD;
    }
}
