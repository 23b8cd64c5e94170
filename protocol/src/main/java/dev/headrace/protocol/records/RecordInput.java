package dev.headrace.protocol.records;

import dev.headrace.protocol.Refusal;
import org.apache.kafka.common.protocol.Errors;

/** The bytes of a batch's records, read once from first to last. Reading past the end is a {@link Refusal}. */
abstract class RecordInput {
    abstract byte readByte();

    abstract void skip(int count);

    /** The number of bytes read or skipped so far. */
    abstract long position();

    abstract boolean atEnd();

    final int readVarint() {
        long unsigned = readUnsigned(5);
        if (unsigned >>> Integer.SIZE != 0) {
            // Some readers drop the further bits and some do not, so they would see different records.
            throw malformed("a length or count has more than 32 bits");
        }
        int raw = (int) unsigned;
        return (raw >>> 1) ^ -(raw & 1);
    }

    final long readVarlong() {
        long raw = readUnsigned(10);
        return (raw >>> 1) ^ -(raw & 1);
    }

    private long readUnsigned(int maxBytes) {
        long value = 0;
        for (int i = 0; i < maxBytes; i++) {
            byte next = readByte();
            value |= (long) (next & 0x7f) << (7 * i);
            if (next >= 0) {
                return value;
            }
        }
        throw malformed("a number is encoded in too many bytes");
    }

    static Refusal malformed(String cause) {
        return new Refusal(
                Errors.INVALID_RECORD,
                "The batch is malformed: " + cause + ". Check the client library that encoded it.");
    }

    static Refusal endedEarly() {
        return malformed("it ends before its last record does");
    }
}
