package dev.headrace.server.api.records;

import dev.headrace.protocol.frames.OutgoingRecords;
import dev.headrace.storage.LogSlice;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.FileRegion;
import java.nio.channels.FileChannel;

/** Records that reach the socket by {@code sendfile}. Whoever does not encode them in a reply closes the slice. */
record SliceRecords(LogSlice slice, FileChannel file) implements OutgoingRecords {
    @Override
    public int sizeInBytes() {
        return slice.sizeBytes();
    }

    @Override
    public FileRegion intoRegion() {
        // Netty's epoll transport uses sendfile only for this class, which would otherwise close the shared file.
        return new DefaultFileRegion(file, slice.filePosition(), slice.sizeBytes()) {
            @Override
            protected void deallocate() {
                slice.close();
            }
        };
    }
}
