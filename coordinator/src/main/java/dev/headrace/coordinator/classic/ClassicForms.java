package dev.headrace.coordinator.classic;

import dev.headrace.coordinator.classic.ClassicRecord.Assignment;
import dev.headrace.coordinator.classic.ClassicRecord.Member;
import dev.headrace.coordinator.classic.ClassicRecord.State;
import dev.headrace.coordinator.classic.MemberProfile.Protocol;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.records.FieldReader;
import dev.headrace.coordinator.records.FieldWriter;
import dev.headrace.coordinator.records.RecordForm;
import dev.headrace.coordinator.runtime.UnreadableRecordException;
import java.util.List;

/** How classic groups are stored. */
public final class ClassicForms {
    public static final List<RecordForm<?>> ALL = List.of(
            new RecordForm<>(
                    0x4802,
                    State.class,
                    (record, out) -> out.value(record.value(), ClassicForms::writeGeneration),
                    (groupId, in) -> new State(groupId, in.value(ClassicForms::readGeneration))),
            new RecordForm<>(
                    0x4803,
                    Member.class,
                    (record, out) -> {
                        out.key().text(record.memberId());
                        out.value(record.value(), ClassicForms::writeProfile);
                    },
                    (groupId, in) -> new Member(groupId, in.key().text(), in.value(ClassicForms::readProfile))),
            new RecordForm<>(
                    0x4804,
                    Assignment.class,
                    (record, out) -> {
                        out.key().text(record.memberId());
                        out.value(record.value(), FieldWriter::bytes);
                    },
                    (groupId, in) -> new Assignment(groupId, in.key().text(), in.value(FieldReader::bytes))),
            new RecordForm<>(
                    0x4830,
                    ClassicRecord.Trimmed.class,
                    (record, out) -> out.value(record.value(), FieldWriter::int64),
                    (groupId, in) -> new ClassicRecord.Trimmed(groupId, in.value(FieldReader::int64))));

    private ClassicForms() {}

    public static void writeProtocols(FieldWriter out, List<Protocol> protocols) {
        out.list(protocols, (item, protocol) -> item.text(protocol.name()).bytes(protocol.metadata()));
    }

    public static List<Protocol> readProtocols(FieldReader in) {
        return in.list(item -> new Protocol(item.text(), item.bytes()));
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
        profile.client().write(out.text(profile.instanceId()));
        out.int32(profile.sessionTimeoutMs()).int32(profile.rebalanceTimeoutMs());
        writeProtocols(out, profile.protocols());
    }

    private static MemberProfile readProfile(FieldReader in) {
        return new MemberProfile(in.nullableText(), ClientIdentity.read(in), in.int32(), in.int32(), readProtocols(in));
    }
}
