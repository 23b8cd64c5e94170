package dev.headrace.coordinator.transaction;

import dev.headrace.coordinator.records.FieldReader;
import dev.headrace.coordinator.records.FieldWriter;
import dev.headrace.coordinator.runtime.RecordCodec;
import dev.headrace.coordinator.runtime.UnreadableRecordException;
import dev.headrace.coordinator.transaction.Transaction.Seal;
import dev.headrace.coordinator.transaction.TransactionRecord.Confirmation;
import dev.headrace.coordinator.transaction.TransactionRecord.State;
import dev.headrace.protocol.PartitionId;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.jspecify.annotations.Nullable;

/**
 * The format of the state topic. A key is a type and its fields; a value is a version and its fields. The types are far
 * from Kafka's own, so that a tool that parses Kafka's format sees unknown records, not wrong ones.
 */
final class TransactionCodec implements RecordCodec<TransactionRecord> {
    private static final int STATE = 0x5401;
    private static final int CONFIRMATION = 0x5402;
    private static final int VALUE_VERSION = 0;

    @Override
    public SimpleRecord encode(TransactionRecord record, long timestampMs) {
        var key = new FieldWriter();
        ByteBuffer value = null;
        if (record instanceof State state) {
            key.int16(STATE).text(state.transactionalId());
            value = state.value() == null ? null : write(state.value());
        } else {
            key.int16(CONFIRMATION);
        }
        return new SimpleRecord(timestampMs, key.finish(), value, Record.EMPTY_HEADERS);
    }

    @Override
    public TransactionRecord decode(ByteBuffer keyBytes, @Nullable ByteBuffer value) {
        var key = new FieldReader(keyBytes);
        int type = key.int16();
        TransactionRecord record = switch (type) {
            case STATE -> new State(key.text(), value == null ? null : read(new FieldReader(value)));
            case CONFIRMATION -> new Confirmation();
            default -> throw new UnreadableRecordException("has the unknown type " + type);
        };
        key.requireEnd();
        return record;
    }

    private static ByteBuffer write(Transaction transaction) {
        var out = new FieldWriter().int16(VALUE_VERSION);
        Ownership ownership = transaction.ownership();
        writeProducer(out, ownership.owner());
        writeOptional(out, ownership.former(), TransactionCodec::writeProducer);
        out.list(ownership.committers(), TransactionCodec::writeProducer);
        out.int32(transaction.timeoutMs()).int16(transaction.phase().code());
        out.list(transaction.partitions(), (to, id) -> to.uuid(id.topicId()).int32(id.index()));
        writeOptional(out, transaction.seal(), (to, seal) -> {
            writeProducer(to, seal.producer());
            to.int16(seal.bumped() ? 1 : 0);
        });
        return out.int64(transaction.startedAtMs())
                .int64(transaction.updatedAtMs())
                .finish();
    }

    private static Transaction read(FieldReader in) {
        int version = in.int16();
        if (version != VALUE_VERSION) {
            throw new UnreadableRecordException("has the unknown version " + version);
        }
        var transaction = new Transaction(
                new Ownership(
                        readProducer(in),
                        readOptional(in, TransactionCodec::readProducer),
                        in.list(TransactionCodec::readProducer)),
                in.int32(),
                phaseOf(in.int16()),
                Collections.unmodifiableSet(
                        new LinkedHashSet<>(in.list(from -> new PartitionId(from.uuid(), from.int32())))),
                readOptional(in, from -> new Seal(readProducer(from), from.int16() != 0)),
                in.int64(),
                in.int64());
        in.requireEnd();
        return transaction;
    }

    private static void writeProducer(FieldWriter out, Producer producer) {
        out.int64(producer.id()).int16(producer.epoch());
    }

    private static Producer readProducer(FieldReader in) {
        return new Producer(in.int64(), (short) in.int16());
    }

    private static <T> void writeOptional(FieldWriter out, @Nullable T value, BiConsumer<FieldWriter, T> fields) {
        out.list(value == null ? List.of() : List.of(value), fields);
    }

    private static <T> @Nullable T readOptional(FieldReader in, Function<FieldReader, T> fields) {
        List<T> values = in.list(fields);
        return values.isEmpty() ? null : values.get(0);
    }

    private static Phase phaseOf(int code) {
        for (Phase phase : Phase.values()) {
            if (phase.code() == code) {
                return phase;
            }
        }
        throw new UnreadableRecordException("has the unknown phase " + code);
    }
}
