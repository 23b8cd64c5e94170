package dev.headrace.storage;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** One change to one of a store's files, as a fuzzer's input spells it. */
record FileEdit(Kind kind, int file, int position, long value) {
    static final int BYTES = 12;

    private static final int SECTOR_BYTES = 512;

    enum Kind {
        FLIP,
        BYTE,
        INT,
        LONG,
        ZERO,
        MISDIRECT,
        CUT,
        EXTEND,
        DELETE
    }

    static FileEdit readFrom(ByteBuffer input) {
        Kind kind = Kind.values()[Byte.toUnsignedInt(input.get()) % Kind.values().length];
        return new FileEdit(kind, Byte.toUnsignedInt(input.get()), input.getChar(), input.getLong());
    }

    void writeTo(ByteBuffer input) {
        input.put((byte) List.of(Kind.values()).indexOf(kind))
                .put((byte) file)
                .putChar((char) position)
                .putLong(value);
    }

    /**
     * Returns null for a file that is gone.
     *
     * @param exact otherwise values are scrambled, since Jazzer watches comparisons and would forge checksums itself
     */
    byte[] applyTo(byte[] before, boolean exact) {
        if (before == null || before.length == 0) {
            return before;
        }
        byte[] bytes = before.clone();
        int at = position % bytes.length;
        long number = exact ? value : new SplittableRandom(value).nextLong();
        int length = (int) (value & 0x1fff);
        switch (kind) {
            case FLIP -> bytes[at] ^= (byte) (1 << (value & 7));
            case BYTE -> put(bytes, at, number, 1);
            case INT -> put(bytes, at, number, Integer.BYTES);
            case LONG -> put(bytes, at, number, Long.BYTES);
            case ZERO -> Arrays.fill(bytes, at, Math.min(bytes.length, at + length), (byte) 0);
            case MISDIRECT -> {
                int from = Math.floorMod(value, bytes.length) / SECTOR_BYTES * SECTOR_BYTES;
                int to = at / SECTOR_BYTES * SECTOR_BYTES;
                System.arraycopy(before, from, bytes, to, Math.min(SECTOR_BYTES, bytes.length - Math.max(from, to)));
            }
            case CUT -> bytes = Arrays.copyOf(bytes, at);
            case EXTEND -> bytes = Arrays.copyOf(bytes, bytes.length + length);
            case DELETE -> bytes = null;
        }
        return bytes;
    }

    private static void put(byte[] bytes, int at, long number, int width) {
        for (int i = 0; i < width && at + i < bytes.length; i++) {
            bytes[at + i] = (byte) (number >> (Byte.SIZE * (width - 1 - i)));
        }
    }
}
