package dev.headrace.coordinator.claimed;

import dev.headrace.coordinator.claimed.ClaimedRecord.OfClaim;
import dev.headrace.coordinator.claimed.ClaimedRecord.OfMember;
import dev.headrace.coordinator.claimed.ClaimedRecord.OfPause;
import dev.headrace.coordinator.claimed.ClaimedRecord.OfStart;
import dev.headrace.coordinator.claimed.ClaimedRecord.OfTerms;
import dev.headrace.coordinator.group.Confirmation;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.records.FieldReader;
import dev.headrace.coordinator.records.FieldWriter;
import dev.headrace.coordinator.records.RecordForm;
import dev.headrace.coordinator.runtime.UnreadableRecordException;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How claimed groups are stored. */
public final class ClaimedForms {
    public static final List<RecordForm<?>> ALL = List.of(
            new RecordForm<>(
                    0x4820,
                    OfTerms.class,
                    (record, out) -> out.value(record.value(), ClaimedForms::writeTerms),
                    (groupId, in) -> new OfTerms(groupId, in.value(ClaimedForms::readTerms))),
            new RecordForm<>(
                    0x4821,
                    OfMember.class,
                    (record, out) -> {
                        out.key().text(record.memberId());
                        out.value(record.value(), ClaimedForms::writeMember);
                    },
                    (groupId, in) -> new OfMember(groupId, in.key().text(), in.value(ClaimedForms::readMember))),
            new RecordForm<>(
                    0x4822,
                    OfClaim.class,
                    (record, out) -> {
                        writePartition(out.key(), record.partition());
                        out.value(record.value(), ClaimedForms::writeClaim);
                    },
                    (groupId, in) -> new OfClaim(groupId, readPartition(in.key()), in.value(ClaimedForms::readClaim))),
            new RecordForm<>(
                    0x4823,
                    OfStart.class,
                    (record, out) -> {
                        out.key().text(record.memberId());
                        out.value(record.value(), ClaimedForms::writeOffsets);
                    },
                    (groupId, in) -> new OfStart(groupId, in.key().text(), in.value(ClaimedForms::readOffsets))),
            new RecordForm<>(
                    0x4824,
                    OfPause.class,
                    (record, out) -> out.value(record.value(), ClaimedForms::writePause),
                    (groupId, in) -> new OfPause(groupId, in.value(ClaimedForms::readPause))),
            new RecordForm<>(0x4825, Confirmation.class, (record, out) -> {}, ClaimedForms::readConfirmation));

    private ClaimedForms() {}

    private static void writeTerms(FieldWriter out, Terms terms) {
        out.list(terms.topics(), FieldWriter::text)
                .list(
                        terms.views().entrySet(),
                        (item, each) -> item.text(each.getKey())
                                .uuid(each.getValue().id())
                                .list(each.getValue().tags(), FieldWriter::text))
                .int32(orMinusOne(terms.slots()))
                .int64(terms.emptiedAtMs());
        Terms.Gate gate = terms.gate();
        if (gate == null) {
            out.text(null);
        } else {
            out.text(gate.sessionKey()).text(gate.onConflict().label()).int16(gate.open() ? 1 : 0);
        }
    }

    private static Terms readTerms(FieldReader in) {
        List<String> topics = in.list(FieldReader::text);
        var views = new TreeMap<String, TagView>();
        for (int left = in.int32(); left > 0; left--) {
            views.put(in.text(), new TagView(in.uuid(), Set.copyOf(in.list(FieldReader::text))));
        }
        Integer slots = orNull(in.int32());
        long emptiedAtMs = in.int64();
        String sessionKey = in.nullableText();
        Terms.Gate gate =
                sessionKey == null ? null : new Terms.Gate(sessionKey, onConflict(in.text()), in.int16() != 0);
        return new Terms(topics, views, slots, gate, emptiedAtMs);
    }

    private static OnConflict onConflict(String label) {
        return Stream.of(OnConflict.values())
                .filter(rule -> rule.label().equals(label))
                .findAny()
                .orElseThrow(() -> new UnreadableRecordException("has the unknown rule " + Text.quote(label)));
    }

    private static void writeMember(FieldWriter out, Member member) {
        out.int64(member.session()).int32(orMinusOne(member.slot())).int32(member.sessionTimeoutMs());
        member.client().write(out);
        out.int64(member.obeyedPauseId());
    }

    private static Member readMember(FieldReader in) {
        return new Member(in.int64(), orNull(in.int32()), in.int32(), ClientIdentity.read(in), in.int64());
    }

    private static void writeClaim(FieldWriter out, Claim claim) {
        out.int64(claim.session())
                .int64(claim.token())
                .int64(claim.seekOffset())
                .int64(claim.releaseOrderId());
    }

    private static Claim readClaim(FieldReader in) {
        return new Claim(in.int64(), in.int64(), in.int64(), in.int64());
    }

    private static void writeOffsets(FieldWriter out, Map<PartitionId, Long> offsets) {
        out.list(
                offsets.entrySet(),
                (item, entry) -> writePartition(item, entry.getKey()).int64(entry.getValue()));
    }

    private static Map<PartitionId, Long> readOffsets(FieldReader in) {
        var offsets = new LinkedHashMap<PartitionId, Long>();
        for (int left = in.int32(); left > 0; left--) {
            offsets.put(readPartition(in), in.int64());
        }
        return offsets;
    }

    private static void writePause(FieldWriter out, Order.Pause pause) {
        out.int64(pause.id()).list(pause.topics(), FieldWriter::text);
    }

    private static Order.Pause readPause(FieldReader in) {
        return new Order.Pause(in.int64(), in.list(FieldReader::text));
    }

    private static Confirmation readConfirmation(String groupId, RecordForm.In in) {
        in.value(fields -> {
            throw new UnreadableRecordException("is a confirmation with a value");
        });
        return new Confirmation();
    }

    private static FieldWriter writePartition(FieldWriter out, PartitionId partition) {
        return out.uuid(partition.topicId()).int32(partition.index());
    }

    private static PartitionId readPartition(FieldReader in) {
        return new PartitionId(in.uuid(), in.int32());
    }

    private static int orMinusOne(@Nullable Integer number) {
        return number == null ? -1 : number;
    }

    private static @Nullable Integer orNull(int number) {
        return number < 0 ? null : number;
    }
}
