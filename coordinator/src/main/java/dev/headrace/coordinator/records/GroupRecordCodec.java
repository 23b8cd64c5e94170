package dev.headrace.coordinator.records;

import dev.headrace.coordinator.records.GroupRecord.Classic;
import dev.headrace.coordinator.records.GroupRecord.ClassicAssignment;
import dev.headrace.coordinator.records.GroupRecord.ClassicMember;
import dev.headrace.coordinator.records.GroupRecord.Offset;
import dev.headrace.coordinator.records.MemberProfile.Protocol;
import dev.headrace.coordinator.runtime.RecordCodec;
import dev.headrace.coordinator.runtime.UnreadableRecordException;
import dev.headrace.protocol.PartitionId;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.jspecify.annotations.Nullable;

/**
 * The format of the offsets topic. A key is a type, the group's id and the type's own fields; a value is a version and
 * fields. Compaction compares keys as bytes, so the key of a type can never change: a new shape needs a new type.
 */
public final class GroupRecordCodec implements RecordCodec<GroupRecord> {
    // Far from Kafka's own types, so that a tool that parses Kafka's format sees unknown records, not wrong ones.
    private static final int OFFSET = 0x4801;
    private static final int CLASSIC = 0x4802;
    private static final int CLASSIC_MEMBER = 0x4803;
    private static final int CLASSIC_ASSIGNMENT = 0x4804;

    private static final int VALUE_VERSION = 0;

    @Override
    public SimpleRecord encode(GroupRecord record, long timestampMs) {
        var key = new FieldWriter();
        ByteBuffer value;
        if (record instanceof Offset offset) {
            key.int16(OFFSET).text(offset.groupId());
            key.uuid(offset.partition().topicId()).int32(offset.partition().index());
            value = write(offset.value(), GroupRecordCodec::writeOffset);
        } else if (record instanceof Classic group) {
            key.int16(CLASSIC).text(group.groupId());
            value = write(group.value(), GroupRecordCodec::writeGeneration);
        } else if (record instanceof ClassicMember member) {
            key.int16(CLASSIC_MEMBER).text(member.groupId()).text(member.memberId());
            value = write(member.value(), GroupRecordCodec::writeProfile);
        } else {
            var assignment = (ClassicAssignment) record;
            key.int16(CLASSIC_ASSIGNMENT).text(assignment.groupId()).text(assignment.memberId());
            value = write(assignment.value(), FieldWriter::bytes);
        }
        return new SimpleRecord(timestampMs, key.finish(), value, Record.EMPTY_HEADERS);
    }

    @Override
    public GroupRecord decode(ByteBuffer keyBytes, @Nullable ByteBuffer value) {
        var key = new FieldReader(keyBytes);
        int type = key.int16();
        GroupRecord record = switch (type) {
            case OFFSET ->
                new Offset(
                        key.text(),
                        new PartitionId(key.uuid(), key.int32()),
                        read(value, GroupRecordCodec::readOffset));
            case CLASSIC -> new Classic(key.text(), read(value, GroupRecordCodec::readGeneration));
            case CLASSIC_MEMBER ->
                new ClassicMember(key.text(), key.text(), read(value, GroupRecordCodec::readProfile));
            case CLASSIC_ASSIGNMENT -> new ClassicAssignment(key.text(), key.text(), read(value, FieldReader::bytes));
            default -> throw new UnreadableRecordException("has the unknown type " + type);
        };
        key.requireEnd();
        return record;
    }

    private static <V> @Nullable ByteBuffer write(@Nullable V value, BiConsumer<FieldWriter, V> fields) {
        if (value == null) {
            return null;
        }
        var out = new FieldWriter().int16(VALUE_VERSION);
        fields.accept(out, value);
        return out.finish();
    }

    private static <V> @Nullable V read(@Nullable ByteBuffer bytes, Function<FieldReader, V> fields) {
        if (bytes == null) {
            return null;
        }
        var in = new FieldReader(bytes);
        int version = in.int16();
        if (version != VALUE_VERSION) {
            throw new UnreadableRecordException("has the unknown version " + version);
        }
        V value = fields.apply(in);
        in.requireEnd();
        return value;
    }

    private static void writeOffset(FieldWriter out, CommittedOffset offset) {
        out.int64(offset.offset()).int32(offset.leaderEpoch()).text(offset.metadata());
        out.int64(offset.committedAtMs()).int64(offset.expiresAtMs());
    }

    private static CommittedOffset readOffset(FieldReader in) {
        return new CommittedOffset(in.int64(), in.int32(), in.text(), in.int64(), in.int64());
    }

    private static void writeGeneration(FieldWriter out, Generation generation) {
        out.int32(generation.id()).int16(generation.phase().storedCode()).int64(generation.phaseSinceMs());
        out.text(generation.protocolType()).text(generation.protocolName()).text(generation.leaderId());
    }

    private static Generation readGeneration(FieldReader in) {
        return new Generation(
                in.int32(), phase(in.int16()), in.int64(), in.nullableText(), in.nullableText(), in.nullableText());
    }

    private static Phase phase(int storedCode) {
        for (Phase phase : Phase.values()) {
            if (phase.storedCode() == storedCode) {
                return phase;
            }
        }
        throw new UnreadableRecordException("has the unknown group state " + storedCode);
    }

    private static void writeProfile(FieldWriter out, MemberProfile profile) {
        out.text(profile.instanceId()).text(profile.clientId()).text(profile.clientHost());
        out.int32(profile.sessionTimeoutMs()).int32(profile.rebalanceTimeoutMs());
        out.int32(profile.protocols().size());
        profile.protocols().forEach(protocol -> out.text(protocol.name()).bytes(protocol.metadata()));
    }

    private static MemberProfile readProfile(FieldReader in) {
        return new MemberProfile(in.nullableText(), in.text(), in.text(), in.int32(), in.int32(), readProtocols(in));
    }

    private static List<Protocol> readProtocols(FieldReader in) {
        var protocols = new ArrayList<Protocol>();
        for (int left = in.int32(); left > 0; left--) {
            protocols.add(new Protocol(in.text(), in.bytes()));
        }
        return List.copyOf(protocols);
    }
}
