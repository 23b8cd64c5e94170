package dev.headrace.storage;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/** An open file. Any thread may read or sync it; writes to the same bytes are the caller's to order. */
public interface DiskFile extends ByteSource, Closeable {
    /** Writes all that remains in the buffers, one after the other, and consumes them. */
    void write(long position, ByteBuffer... sources) throws IOException;

    long size() throws IOException;

    void truncate(long sizeBytes) throws IOException;

    /** Makes the contents and size survive a loss of power. The name needs {@link Disk#syncDirectory}. */
    void sync() throws IOException;

    /** The file as the operating system knows it, or null on a disk without real files. */
    @Nullable
    FileChannel channel();
}
