package dev.headrace.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Everything that storage asks of a file system, so that tests can stand in one that loses power. */
public interface Disk {
    /** What a file is opened for. All but {@link #CREATE} need it to exist. */
    enum Access {
        READ,
        WRITE,
        CREATE,
        /** Writes of whole aligned blocks, which bypass the page cache where the file system allows it. */
        DIRECT
    }

    /** The alignment, in the file and in memory, of {@link Access#DIRECT} writes. */
    int BLOCK_BYTES = 4096;

    /** The machine's own file systems. */
    static Disk local() {
        return new LocalDisk();
    }

    /** Opens a file, which stays usable until it is closed even if it is deleted meanwhile. */
    DiskFile open(Path file, Access access) throws IOException;

    boolean exists(Path path) throws IOException;

    long size(Path file) throws IOException;

    /** The names in a directory, sorted. */
    List<String> list(Path directory) throws IOException;

    void createDirectory(Path directory) throws IOException;

    /** Replaces the target atomically. Both are in one directory. */
    void rename(Path source, Path target) throws IOException;

    void deleteIfExists(Path file) throws IOException;

    /** Makes the creations, renames and deletions in a directory survive a loss of power. */
    void syncDirectory(Path directory) throws IOException;

    long totalBytes(Path directory) throws IOException;

    long usableBytes(Path directory) throws IOException;
}
