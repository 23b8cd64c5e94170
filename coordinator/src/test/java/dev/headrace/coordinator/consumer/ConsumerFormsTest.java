package dev.headrace.coordinator.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.GroupKinds;
import dev.headrace.coordinator.assign.PartitionSet;
import dev.headrace.coordinator.classic.MemberProfile.Protocol;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.protocol.PartitionId;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Bytes;
import org.junit.jupiter.api.Test;

class ConsumerFormsTest {
    private static final String TOPIC = "00000000000000010000000000000002";
    private static final PartitionId PARTITION = new PartitionId(new Uuid(1, 2), 3);

    /** These bytes are on users' disks. They must never change. */
    @Test
    void theFormatIsFixed() {
        var client = new ClientIdentity("c", "h", "u");
        var classic = new Member.Classic(2, List.of(new Protocol("p", Bytes.wrap(new byte[] {-1}))));
        check(
                new ConsumerGroupRecord.State("g", new Epochs(2, 1, 3, 4, true)),
                "4810 0000000167",
                "0000 00000002 00000001 0000000000000003 0000000000000004 0001");
        check(
                new ConsumerGroupRecord.Profile(
                        "g", "m", new Member("i", null, client, 1, new Interest(List.of("t"), "r"), "a", null)),
                "4811 0000000167 000000016d",
                "0000 0000000169 ffffffff 0000000163 0000000168 0000000175 00000001"
                        + " 00000001 0000000174 0000000172 0000000161 0000");
        check(
                new ConsumerGroupRecord.Profile(
                        "g", "m", new Member(null, "r", client, 1, new Interest(List.of(), ""), null, classic)),
                "4811 0000000167 000000016d",
                "0000 ffffffff 0000000172 0000000163 0000000168 0000000175 00000001"
                        + " 00000000 00000000 ffffffff 0001 00000002 00000001 0000000170 00000001ff");
        check(
                new ConsumerGroupRecord.Target("g", "m", PartitionSet.of(List.of(PARTITION))),
                "4812 0000000167 000000016d",
                "0000 00000001" + TOPIC + "00000001 00000003");
        check(
                new ConsumerGroupRecord.Held("g", "m", new Holding(6, 5, Map.of(), Map.of(PARTITION, 4))),
                "4813 0000000167 000000016d",
                "0000 00000006 00000005 00000000 00000001" + TOPIC + "00000001 00000003 00000004");
    }

    private static void check(GroupRecord record, String key, String value) {
        var encoded = GroupKinds.CODEC.encode(record, 0);
        assertThat(encoded.key()).isEqualTo(hex(key));
        assertThat(encoded.value()).isEqualTo(hex(value));
        assertThat(GroupKinds.CODEC.decode(hex(key), hex(value))).isEqualTo(record);
    }

    private static ByteBuffer hex(String digits) {
        return ByteBuffer.wrap(HexFormat.of().parseHex(digits.replace(" ", "")));
    }
}
