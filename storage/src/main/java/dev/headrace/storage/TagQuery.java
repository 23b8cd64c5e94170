package dev.headrace.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Collection;

/** The values of one header that a reader looks for, as the tag index knows them. Immutable. */
public final class TagQuery {
    private final String header;
    private final char[] hashes;

    public TagQuery(String header, Collection<String> tags) {
        this.header = header;
        this.hashes = new char[tags.size()];
        byte[] name = header.getBytes(UTF_8);
        int count = 0;
        for (String tag : tags) {
            byte[] value = tag.getBytes(UTF_8);
            hashes[count++] = hash(name, value, 0, value.length);
        }
        Arrays.sort(hashes);
    }

    String header() {
        return header;
    }

    boolean mayWant(char hash) {
        return Arrays.binarySearch(hashes, hash) >= 0;
    }

    /** FNV-1a of the name and the value, folded to 16 bits. It is stored, so it never changes. */
    static char hash(byte[] name, byte[] value, int at, int length) {
        int hash = mix(mix(0x811c9dc5, name, 0, name.length), value, at, length);
        return (char) (hash ^ (hash >>> 16));
    }

    private static int mix(int seed, byte[] bytes, int at, int length) {
        int hash = seed;
        for (int i = at; i < at + length; i++) {
            hash = (hash ^ (bytes[i] & 0xff)) * 0x01000193;
        }
        return hash;
    }
}
