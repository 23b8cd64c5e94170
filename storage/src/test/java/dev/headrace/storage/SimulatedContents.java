package dev.headrace.storage;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The bytes of a simulated file: as the page cache shows them, as the disk holds them, and the changes between. */
final class SimulatedContents {
    private static final int SECTOR_BYTES = 512;

    private static final class Bytes {
        byte[] array = new byte[0];
        int size;

        void resize(int newSize) {
            if (newSize > array.length) {
                array = Arrays.copyOf(array, Math.max(newSize, 2 * array.length));
            }
            Arrays.fill(array, Math.min(newSize, size), size, (byte) 0);
            size = newSize;
        }

        void put(int position, byte[] source, int from, int length) {
            resize(Math.max(size, position + length));
            System.arraycopy(source, from, array, position, length);
        }
    }

    /** Without data, it sets the size to the position. */
    private static final class Change {
        final int position;
        final byte[] data;

        Change(int position, byte[] data) {
            this.position = position;
            this.data = data;
        }

        void applyTo(Bytes bytes) {
            if (data == null) {
                bytes.resize(position);
            } else {
                bytes.put(position, data, 0, data.length);
            }
        }
    }

    private final Bytes cached = new Bytes();
    private final Bytes durable = new Bytes();
    private final List<Change> unsynced = new ArrayList<>();

    private long lastWritePosition;

    long lastWritePosition() {
        return lastWritePosition;
    }

    int size() {
        return cached.size;
    }

    void read(ByteBuffer target, long position) {
        if (position < cached.size) {
            target.put(cached.array, (int) position, (int) Math.min(target.remaining(), cached.size - position));
        }
    }

    void write(long position, byte[] data) {
        lastWritePosition = position;
        change(new Change(Math.toIntExact(position), data));
    }

    void truncate(long size) {
        if (size < cached.size) {
            change(new Change((int) size, null));
        }
    }

    private void change(Change change) {
        change.applyTo(cached);
        unsynced.add(change);
    }

    void sync() {
        unsynced.forEach(change -> change.applyTo(durable));
        unsynced.clear();
    }

    /** As Linux does: the pages stay readable, count as clean, and never reach the disk. */
    void failSync() {
        unsynced.clear();
        unsynced.add(new Change(cached.size, null));
    }

    /** Each unsynced sector reaches the disk with the given chance, in any order. */
    void losePower(Random random, double survival) {
        Collections.shuffle(unsynced, random);
        for (Change change : unsynced) {
            if (random.nextDouble() < survival) {
                durable.resize(
                        change.data == null
                                ? change.position
                                : Math.max(durable.size, change.position + change.data.length));
            }
            for (int from = 0; change.data != null && from < change.data.length; ) {
                int length =
                        Math.min(change.data.length - from, SECTOR_BYTES - (change.position + from) % SECTOR_BYTES);
                if (random.nextDouble() < survival) {
                    durable.put(change.position + from, change.data, from, length);
                }
                from += length;
            }
        }
        unsynced.clear();
        cached.resize(0);
        cached.put(0, durable.array, 0, durable.size);
    }

    void flipBit(int position, int bit) {
        cached.array[position] ^= (byte) (1 << bit);
        if (position < durable.size) {
            durable.array[position] ^= (byte) (1 << bit);
        }
    }
}
