package dev.headrace.protocol.frames;

import io.netty.buffer.ByteBuf;
import io.netty.channel.DefaultFileRegion;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.FileChannel;

/**
 * A part of a shared file, within a reply. A plain socket takes it by {@code sendfile}, which Netty's epoll transport
 * uses only for this superclass. Under TLS it is read piece by piece.
 */
public final class FileSpan extends DefaultFileRegion {
    private final FileChannel file;
    private final Runnable onRelease;
    private long readBytes;

    /** Releasing it runs {@code onRelease}, and leaves the file open. */
    public FileSpan(FileChannel file, long position, long sizeBytes, Runnable onRelease) {
        super(file, position, sizeBytes);
        this.file = file;
        this.onRelease = onRelease;
    }

    public long unreadBytes() {
        return count() - readBytes;
    }

    /** Appends the next bytes to the target. */
    public void readInto(ByteBuf target, int length) throws IOException {
        long end = readBytes + length;
        while (readBytes < end) {
            int read = target.writeBytes(file, position() + readBytes, (int) (end - readBytes));
            if (read < 0) {
                throw new EOFException("A segment was truncated while its records were being sent");
            }
            readBytes += read;
        }
    }

    @Override
    protected void deallocate() {
        onRelease.run();
    }
}
