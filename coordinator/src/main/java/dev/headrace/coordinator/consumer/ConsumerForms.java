package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.assign.PartitionSet;
import dev.headrace.coordinator.classic.ClassicForms;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.Held;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.Profile;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.State;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.Target;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.records.FieldReader;
import dev.headrace.coordinator.records.FieldWriter;
import dev.headrace.coordinator.records.RecordForm;
import dev.headrace.coordinator.runtime.UnreadableRecordException;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;

/** How server-assigned groups are stored. */
public final class ConsumerForms {
    public static final List<RecordForm<?>> ALL = List.of(
            new RecordForm<>(
                    0x4810,
                    State.class,
                    (record, out) -> out.value(record.value(), ConsumerForms::writeEpochs),
                    (groupId, in) -> new State(groupId, in.value(ConsumerForms::readEpochs))),
            new RecordForm<>(
                    0x4811,
                    Profile.class,
                    (record, out) -> {
                        out.key().text(record.memberId());
                        out.value(record.value(), ConsumerForms::writeMember);
                    },
                    (groupId, in) -> new Profile(groupId, in.key().text(), in.value(ConsumerForms::readMember))),
            new RecordForm<>(
                    0x4812,
                    Target.class,
                    (record, out) -> {
                        out.key().text(record.memberId());
                        out.value(record.value(), ConsumerForms::writeTarget);
                    },
                    (groupId, in) -> new Target(groupId, in.key().text(), in.value(ConsumerForms::readTarget))),
            new RecordForm<>(
                    0x4813,
                    Held.class,
                    (record, out) -> {
                        out.key().text(record.memberId());
                        out.value(record.value(), ConsumerForms::writeHolding);
                    },
                    (groupId, in) -> new Held(groupId, in.key().text(), in.value(ConsumerForms::readHolding))));

    private ConsumerForms() {}

    private static void writeEpochs(FieldWriter out, Epochs epochs) {
        out.int32(epochs.group()).int32(epochs.assignment()).int64(epochs.fingerprint());
        out.int64(epochs.emptySinceMs()).int16(epochs.ended() ? 1 : 0);
    }

    private static Epochs readEpochs(FieldReader in) {
        return new Epochs(in.int32(), in.int32(), in.int64(), in.int64(), readFlag(in));
    }

    private static void writeMember(FieldWriter out, Member member) {
        member.client().write(out.text(member.instanceId()).text(member.rack()));
        out.int32(member.rebalanceTimeoutMs());
        out.list(member.interest().topics(), FieldWriter::text)
                .text(member.interest().regex());
        out.text(member.assignor()).int16(member.isClassic() ? 1 : 0);
        if (member.isClassic()) {
            out.int32(member.asClassic().sessionTimeoutMs());
            ClassicForms.writeProtocols(out, member.asClassic().protocols());
        }
    }

    private static Member readMember(FieldReader in) {
        return new Member(
                in.nullableText(),
                in.nullableText(),
                ClientIdentity.read(in),
                in.int32(),
                new Interest(in.list(FieldReader::text), in.text()),
                in.nullableText(),
                readFlag(in) ? new Member.Classic(in.int32(), ClassicForms.readProtocols(in)) : null);
    }

    private static void writeTarget(FieldWriter out, Set<PartitionId> target) {
        writePartitions(out, target, partition -> {});
    }

    private static PartitionSet readTarget(FieldReader in) {
        var target = new ArrayList<PartitionId>();
        readPartitions(in, target::add);
        return PartitionSet.of(target);
    }

    private static void writeHolding(FieldWriter out, Holding holding) {
        out.int32(holding.epoch()).int32(holding.previousEpoch());
        for (Map<PartitionId, Integer> epochs : List.of(holding.assigned(), holding.revoking())) {
            writePartitions(
                    out, epochs.keySet(), partition -> out.int32(Objects.requireNonNull(epochs.get(partition))));
        }
    }

    private static Holding readHolding(FieldReader in) {
        return new Holding(in.int32(), in.int32(), readWithEpochs(in), readWithEpochs(in));
    }

    private static Map<PartitionId, Integer> readWithEpochs(FieldReader in) {
        var epochs = new HashMap<PartitionId, Integer>();
        readPartitions(in, partition -> epochs.put(partition, in.int32()));
        return epochs;
    }

    private static void writePartitions(
            FieldWriter out, Set<PartitionId> partitions, Consumer<PartitionId> furtherFields) {
        Map<Uuid, List<Integer>> topics = PartitionSet.of(partitions).byTopic();
        out.int32(topics.size());
        topics.forEach((topicId, indexes) -> out.uuid(topicId).list(indexes, (item, index) -> {
            item.int32(index);
            furtherFields.accept(new PartitionId(topicId, index));
        }));
    }

    private static void readPartitions(FieldReader in, Consumer<PartitionId> each) {
        for (int topics = in.int32(); topics > 0; topics--) {
            Uuid topicId = in.uuid();
            for (int left = in.int32(); left > 0; left--) {
                each.accept(new PartitionId(topicId, in.int32()));
            }
        }
    }

    private static boolean readFlag(FieldReader in) {
        int flag = in.int16();
        if (flag != 0 && flag != 1) {
            throw new UnreadableRecordException("has the unknown flag " + flag);
        }
        return flag == 1;
    }
}
