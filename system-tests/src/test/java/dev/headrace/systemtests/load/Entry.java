package dev.headrace.systemtests.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Which record is at which offset. A writer numbers its records for each partition in the order of sending, and the
 * key and value follow from that.
 */
public record Entry(long offset, int writer, int number) {
    /** A key that is to be deleted gets its tombstone this many records later. It is a multiple of three. */
    static final int TOMBSTONE_DELAY = 1_500;

    private static final int VALUE_REPEATS = 128;

    public static Entry of(ConsumerRecord<byte[], byte[]> record) {
        return of(
                record.offset(), record.key(), record.value(), record.headers().toArray());
    }

    /** Fails unless the key and every byte of the value are as they were sent. */
    public static Entry of(long offset, byte[] key, byte @Nullable [] value, Header[] headers) {
        ByteBuffer id = ByteBuffer.wrap(headers[0].value());
        var entry = new Entry(offset, id.getInt(), id.getInt());
        if (!Arrays.equals(key, entry.key().getBytes(UTF_8)) || !Arrays.equals(value, entry.value())) {
            throw new AssertionError("The key or the value of " + entry + " is not what was sent");
        }
        return entry;
    }

    static ProducerRecord<byte[], byte[]> toSend(TopicPartition partition, int writer, int number) {
        var entry = new Entry(-1, writer, number);
        var record = new ProducerRecord<byte[], byte[]>(
                partition.topic(), partition.partition(), entry.key().getBytes(UTF_8), entry.value());
        byte[] id = new byte[2 * Integer.BYTES];
        ByteBuffer.wrap(id).putInt(writer).putInt(number);
        record.headers().add("id", id);
        return record;
    }

    /** A third of the keys occur once, a third keep being overwritten, and a third are written and later deleted. */
    String key() {
        return switch (number % 3) {
            case 0 -> "once-" + writer + "-" + number;
            case 1 -> "often-" + number % 50;
            default -> "deleted-" + writer + "-" + (isTombstone() ? number - TOMBSTONE_DELAY : number);
        };
    }

    boolean isTombstone() {
        return number % 3 == 2 && number / TOMBSTONE_DELAY % 2 == 1;
    }

    private byte @Nullable [] value() {
        return isTombstone()
                ? null
                : String.format(Locale.ROOT, "%08d", number)
                        .repeat(VALUE_REPEATS)
                        .getBytes(UTF_8);
    }
}
