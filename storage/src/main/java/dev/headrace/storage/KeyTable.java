package dev.headrace.storage;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/**
 * The latest offset of each key, in a table of fixed size. Keys are known by 128 bits of their SHA-256, so that nobody
 * can construct one that displaces another.
 */
final class KeyTable {
    static final long ABSENT = -1;

    private static final int LONGS_PER_SLOT = 3;

    /** The two halves of the hash, then the offset plus one, so that zero means free. */
    private final long[] slots;

    private final int slotCount;
    private final int maxKeys;
    private final MessageDigest sha256;
    private int keys;
    private long high;
    private long low;

    KeyTable(int memoryBytes, long expectedKeys) {
        long affordable = memoryBytes / (LONGS_PER_SLOT * Long.BYTES);
        this.slotCount = (int) Math.min(affordable, 2 * Math.min(expectedKeys, affordable) + 2);
        this.slots = new long[slotCount * LONGS_PER_SLOT];
        this.maxKeys = slotCount * 4 / 5;
        try {
            this.sha256 = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java runtime has SHA-256", e);
        }
    }

    /** Returns false if the key is new and the table is full. */
    boolean put(ByteBuffer key, long offset) {
        int at = find(key);
        if (slots[at + 2] == 0) {
            if (keys == maxKeys) {
                return false;
            }
            keys++;
            slots[at] = high;
            slots[at + 1] = low;
        }
        slots[at + 2] = offset + 1;
        return true;
    }

    long get(ByteBuffer key) {
        return slots[find(key) + 2] - 1;
    }

    /** The index of the key's slot, or of the free one that it would take. */
    private int find(ByteBuffer key) {
        sha256.update(key.duplicate());
        ByteBuffer hash = ByteBuffer.wrap(sha256.digest());
        high = hash.getLong();
        low = hash.getLong();
        for (int slot = Math.floorMod(high, slotCount); ; slot = (slot + 1) % slotCount) {
            int at = slot * LONGS_PER_SLOT;
            if (slots[at + 2] == 0 || (slots[at] == high && slots[at + 1] == low)) {
                return at;
            }
        }
    }
}
