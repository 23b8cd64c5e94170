package dev.headrace.bench.rig;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;

/** Random record values, built once. The first eight bytes of each carry the record's number. For one thread. */
final class Payloads {
    static final int SIZE_BYTES = 1024;

    private final int sizeBytes;
    private final int randomBytes;
    private final ByteBuffer[] values;

    Payloads() {
        this(SIZE_BYTES, SIZE_BYTES, 251);
    }

    private Payloads(int sizeBytes, int randomBytes, int count) {
        this.sizeBytes = sizeBytes;
        this.randomBytes = randomBytes;
        values = new ByteBuffer[count];
        var random = new Random(1);
        byte[] common = new byte[sizeBytes];
        random.nextBytes(common);
        for (int i = 0; i < count; i++) {
            byte[] own = new byte[randomBytes];
            random.nextBytes(own);
            values[i] = ByteBuffer.allocate(sizeBytes).put(0, common).put(0, own);
        }
    }

    /** Values of 100 bytes whose second half is always the same. There are too many for one to recur in a batch. */
    static Payloads smallAndCompressible() {
        return new Payloads(100, 50, 4099);
    }

    int sizeBytes() {
        return sizeBytes;
    }

    /** The part of a value that compression cannot save. */
    int randomBytes() {
        return randomBytes;
    }

    /** Valid until the next call, which is enough: the producer copies a value before {@code send} returns. */
    byte[] numbered(int number) {
        values[number % values.length].putLong(0, number);
        return bytes(number);
    }

    /** The number of the record with this value, or -1 if {@link #numbered} never made such a value. */
    int numberOf(byte[] value) {
        if (value.length != sizeBytes) {
            return -1;
        }
        long number = ByteBuffer.wrap(value).getLong();
        boolean intact = number >= 0
                && number <= Integer.MAX_VALUE
                && Arrays.equals(value, Long.BYTES, sizeBytes, bytes((int) number), Long.BYTES, sizeBytes);
        return intact ? (int) number : -1;
    }

    @SuppressWarnings("ByteBufferBackingArray") // Each buffer spans the whole of its own array.
    private byte[] bytes(int number) {
        return values[number % values.length].array();
    }
}
