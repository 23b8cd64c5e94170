package dev.headrace.coordinator.claimed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.GroupKinds;
import dev.headrace.coordinator.group.Confirmation;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.protocol.PartitionId;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;

/** These bytes are on users' disks. They must never change. */
class ClaimedFormsTest {
    private static final PartitionId PARTITION = new PartitionId(new Uuid(1, 2), 3);
    private static final String PARTITION_HEX = "00000000000000010000000000000002 00000003";

    @Test
    void theFormatIsFixed() {
        assertStored(
                new ClaimedRecord.OfTerms(
                        "g",
                        new Terms(
                                List.of("t"),
                                Map.of("t", new TagView(new Uuid(1, 2), Set.of("b", "a"))),
                                null,
                                null,
                                5)),
                "4820 0000000167",
                "0000 00000001 0000000174 00000001 0000000174 00000000000000010000000000000002"
                        + " 00000002 0000000161 0000000162 ffffffff 0000000000000005 ffffffff");
        assertStored(
                new ClaimedRecord.OfTerms(
                        "g", new Terms(List.of(), Map.of(), 2, new Terms.Gate("k", OnConflict.LARGER, true), 5)),
                "4820 0000000167",
                "0000 00000000 00000000 00000002 0000000000000005 000000016b 000000066c6172676572 0001");
        assertStored(
                new ClaimedRecord.OfMember("g", "m", new Member(1, 0, 3, new ClientIdentity("c", "h", "u"), 4)),
                "4821 0000000167 000000016d",
                "0000 0000000000000001 00000000 00000003 0000000163 0000000168 0000000175 0000000000000004");
        assertStored(
                new ClaimedRecord.OfClaim("g", PARTITION, new Claim(1, 2, 3, -1)),
                "4822 0000000167" + PARTITION_HEX,
                "0000 0000000000000001 0000000000000002 0000000000000003 ffffffffffffffff");
        assertStored(
                new ClaimedRecord.OfStart("g", "m", Map.of(PARTITION, 4L)),
                "4823 0000000167 000000016d",
                "0000 00000001" + PARTITION_HEX + "0000000000000004");
        assertStored(
                new ClaimedRecord.OfPause("g", new Order.Pause(1, List.of("t"))),
                "4824 0000000167",
                "0000 0000000000000001 00000001 0000000174");
        assertStored(new Confirmation(), "4825 00000000", null);
    }

    private static void assertStored(GroupRecord record, String key, String value) {
        SimpleRecord encoded = GroupKinds.CODEC.encode(record, 0);

        assertThat(encoded.key()).isEqualTo(hex(key));
        assertThat(encoded.value()).isEqualTo(hex(value));
        assertThat(GroupKinds.CODEC.decode(hex(key), hex(value))).isEqualTo(record);
    }

    private static ByteBuffer hex(String digits) {
        return digits == null ? null : ByteBuffer.wrap(HexFormat.of().parseHex(digits.replace(" ", "")));
    }
}
