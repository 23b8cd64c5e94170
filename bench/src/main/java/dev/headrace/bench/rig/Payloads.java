package dev.headrace.bench.rig;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;

/** Random record values, built once. The first eight bytes of each carry the record's number. For one thread. */
final class Payloads {
    static final int SIZE_BYTES = 1024;
    private static final int COUNT = 251;

    private final ByteBuffer[] values = new ByteBuffer[COUNT];

    Payloads() {
        var random = new Random(1);
        for (int i = 0; i < COUNT; i++) {
            values[i] = ByteBuffer.allocate(SIZE_BYTES);
            random.nextBytes(bytes(i));
        }
    }

    /** Valid until the next call, which is enough: the producer copies a value before {@code send} returns. */
    byte[] numbered(int number) {
        values[number % COUNT].putLong(0, number);
        return bytes(number);
    }

    /** The number of the record with this value, or -1 if {@link #numbered} never made such a value. */
    int numberOf(byte[] value) {
        if (value.length != SIZE_BYTES) {
            return -1;
        }
        long number = ByteBuffer.wrap(value).getLong();
        boolean intact = number >= 0
                && number <= Integer.MAX_VALUE
                && Arrays.equals(value, Long.BYTES, SIZE_BYTES, bytes((int) number), Long.BYTES, SIZE_BYTES);
        return intact ? (int) number : -1;
    }

    @SuppressWarnings("ByteBufferBackingArray") // Each buffer spans the whole of its own array.
    private byte[] bytes(int number) {
        return values[number % COUNT].array();
    }
}
