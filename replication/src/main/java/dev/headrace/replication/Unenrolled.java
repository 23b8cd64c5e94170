package dev.headrace.replication;

import dev.headrace.protocol.Refusal;
import org.apache.kafka.common.protocol.Errors;

/**
 * A batch would begin a transaction, and the coordinator's word for that is missing or older than a marker. Stored behind
 * its own marker, it would stay open for ever or join the next transaction.
 */
public final class Unenrolled extends Refusal {
    Unenrolled() {
        // The code that Kafka uses to have any producer send a batch again after trouble with its coordinator.
        super(
                Errors.NOT_ENOUGH_REPLICAS,
                "A transaction of this producer ended while the batch was being verified. Send it again.");
    }
}
