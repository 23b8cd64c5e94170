package dev.headrace.storage;

import java.nio.file.Path;

/**
 * Something that is not as it was written.
 *
 * @param position the byte in the file at or after which the problem lies
 * @param offset the first record offset that it may affect, or {@link #NO_OFFSET}
 */
public record Finding(Kind kind, Path file, long position, long offset, String problem) {
    public static final long NO_OFFSET = -1;

    /** How much a finding matters. */
    public enum Kind {
        /** Stored data cannot be read. */
        CORRUPTION,
        /** Nothing is lost: the store rebuilds this from another copy, by itself. */
        REPAIRABLE,
        /** A write that a crash cut short, before it was reported as synced. The next start cuts it off. */
        TORN_TAIL
    }

    /** One line that names the file, the place and the problem. */
    public String describe() {
        return file + " at byte " + position + (offset == NO_OFFSET ? "" : " (offset " + offset + ")") + ": " + problem;
    }
}
