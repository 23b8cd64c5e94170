package dev.headrace.coordinator.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.coordinator.GroupKinds;
import dev.headrace.coordinator.classic.ClassicRecord;
import dev.headrace.coordinator.classic.Generation;
import dev.headrace.coordinator.classic.MemberProfile;
import dev.headrace.coordinator.classic.MemberProfile.Protocol;
import dev.headrace.coordinator.classic.Phase;
import dev.headrace.coordinator.offsets.LastMarker;
import dev.headrace.coordinator.offsets.PendingOffset;
import dev.headrace.coordinator.runtime.UnreadableRecordException;
import dev.headrace.protocol.PartitionId;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class GroupRecordCodecTest {
    private static final Bytes FF = Bytes.wrap(new byte[] {-1});

    private final GroupRecordCodec codec = GroupKinds.CODEC;

    record Stored(GroupRecord record, String key, String value) {}

    /** These bytes are on users' disks. They must never change. */
    static Stream<Stored> formats() {
        return Stream.of(
                new Stored(
                        new GroupRecord.Offset(
                                "g", new PartitionId(new Uuid(1, 2), 3), new CommittedOffset(4, 5, "é", 6, -1, 7)),
                        "4801 0000000167 00000000000000010000000000000002 00000003",
                        "0000 0000000000000004 00000005 00000002c3a9 0000000000000006 ffffffffffffffff 0000000000000007"),
                new Stored(
                        new PendingOffset(
                                "g", new PartitionId(new Uuid(1, 2), 3), 8, new CommittedOffset(4, 5, "", 6, -1, 7)),
                        "4840 0000000167 00000000000000010000000000000002 00000003 0000000000000008",
                        "0000 0000000000000004 00000005 00000000 0000000000000006 ffffffffffffffff 0000000000000007"),
                new Stored(
                        new LastMarker(1, new LastMarker.Fence((short) 2, 3, 4)),
                        "4841 00000000 0000000000000001",
                        "0000 0002 00000003 0000000000000004"),
                new Stored(
                        new ClassicRecord.State("g", new Generation(1, Phase.STABLE, 2, "t", null, "m")),
                        "4802 0000000167",
                        "0000 00000001 0003 0000000000000002 0000000174 ffffffff 000000016d"),
                new Stored(
                        new ClassicRecord.Member(
                                "g",
                                "m",
                                new MemberProfile(
                                        null, new ClientIdentity("c", "h", "u"), 1, 2, List.of(new Protocol("p", FF)))),
                        "4803 0000000167 000000016d",
                        "0000 ffffffff 0000000163 0000000168 0000000175 00000001 00000002 00000001 0000000170 00000001ff"),
                new Stored(
                        new ClassicRecord.Assignment("g", "m", FF), "4804 0000000167 000000016d", "0000 00000001ff"));
    }

    @ParameterizedTest
    @MethodSource("formats")
    void theFormatIsFixed(Stored stored) {
        SimpleRecord encoded = codec.encode(stored.record(), 0);

        assertThat(encoded.key()).isEqualTo(hex(stored.key()));
        assertThat(encoded.value()).isEqualTo(hex(stored.value()));
        assertThat(codec.decode(hex(stored.key()), hex(stored.value()))).isEqualTo(stored.record());
    }

    @ParameterizedTest
    @MethodSource("formats")
    void aRemovalIsATombstoneUnderTheSameKey(Stored stored) {
        SimpleRecord removal = codec.encode(codec.decode(hex(stored.key()), null), 0);

        assertThat(removal.key()).isEqualTo(hex(stored.key()));
        assertThat(removal.value()).isNull();
    }

    @ParameterizedTest
    @MethodSource("formats")
    void newerShorterAndLongerValuesAreRefused(Stored stored) {
        ByteBuffer key = hex(stored.key());
        assertUnreadable(key, hex("0001" + stored.value().substring(4)), "unknown version 1");
        assertUnreadable(key, hex(stored.value() + "00"), "after its last field");
        for (int length = 0; length < hex(stored.value()).remaining(); length++) {
            assertUnreadable(key, hex(stored.value()).limit(length), "middle of a field");
        }
    }

    @Test
    void anUnknownTypeIsRefusedEvenAsATombstone() {
        assertUnreadable(hex("4805 0000000167"), null, "unknown type");
    }

    private void assertUnreadable(ByteBuffer key, ByteBuffer value, String reason) {
        assertThatThrownBy(() -> codec.decode(key, value))
                .isInstanceOf(UnreadableRecordException.class)
                .hasMessageContaining(reason);
    }

    private static ByteBuffer hex(String digits) {
        return ByteBuffer.wrap(HexFormat.of().parseHex(digits.replace(" ", "")));
    }
}
