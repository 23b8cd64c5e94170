package dev.headrace.coordinator.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.coordinator.runtime.UnreadableRecordException;
import dev.headrace.coordinator.transaction.TransactionRecord.Confirmation;
import dev.headrace.coordinator.transaction.TransactionRecord.State;
import dev.headrace.protocol.PartitionId;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;

/** The bytes are spelled out because clusters have stored them: they can never change. */
class TransactionCodecTest {
    private static final String KEY = "5401 00000001 74";
    private static final String VALUE = "0000 0000000000000009 0003 00000001 0000000000000009 0002"
            + " 00000001 0000000000000009 0000 0000ea60 0002"
            + " 00000001 0000000000000001 0000000000000002 00000005"
            + " 00000001 0000000000000009 0003 0001 0000000000000010 0000000000000020";

    private final TransactionCodec codec = new TransactionCodec();

    private static ByteBuffer bytes(String hex) {
        return hex == null ? null : ByteBuffer.wrap(HexFormat.of().parseHex(hex.replace(" ", "")));
    }

    private static Producer epoch(int epoch) {
        return new Producer(9, (short) epoch);
    }

    private void assertStoredAs(TransactionRecord record, String key, String value) {
        SimpleRecord stored = codec.encode(record, 0);
        assertThat(stored.key()).isEqualTo(bytes(key));
        assertThat(stored.value()).isEqualTo(bytes(value));
        assertThat(codec.decode(bytes(key), bytes(value))).isEqualTo(record);
    }

    @Test
    void theFormatIsAsReleased() {
        var committing = new Transaction(
                new Ownership(epoch(3), epoch(2), List.of(epoch(0))),
                60_000,
                Phase.COMMITTING,
                Set.of(new PartitionId(new Uuid(1, 2), 5)),
                new Transaction.Seal(epoch(3), true),
                16,
                32);

        assertStoredAs(new State("t", committing), KEY, VALUE);
        assertStoredAs(new State("t", null), KEY, null);
        assertStoredAs(new Confirmation(), "5402", null);
    }

    @Test
    void whatIsNotUnderstoodIsRefused() {
        for (List<String> record : List.of(
                List.of("5403", VALUE),
                List.of(KEY + "00", VALUE),
                List.of(KEY, "0001" + VALUE.substring(4)),
                List.of(KEY, VALUE.replace("ea60 0002", "ea60 0006")),
                List.of(KEY, VALUE + "00"),
                List.of(KEY, VALUE.substring(0, VALUE.length() - 2)))) {
            assertThatThrownBy(() -> codec.decode(bytes(record.get(0)), bytes(record.get(1))))
                    .isInstanceOf(UnreadableRecordException.class);
        }
    }
}
