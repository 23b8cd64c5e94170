package dev.headrace.protocol.records;

import dev.headrace.protocol.Refusal;
import org.apache.kafka.common.protocol.Errors;

/** A batch that decompresses to more than its checker was allowed to read. */
public final class InflationLimit extends Refusal {
    InflationLimit(long limitBytes) {
        super(
                Errors.MESSAGE_TOO_LARGE,
                "The batch decompresses to more than " + limitBytes
                        + " bytes. Send smaller batches, or raise max.decompressed.batch.bytes on the broker.");
    }
}
