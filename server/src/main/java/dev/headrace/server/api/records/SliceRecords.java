package dev.headrace.server.api.records;

import dev.headrace.protocol.frames.FileSpan;
import dev.headrace.protocol.frames.OutgoingRecords;
import dev.headrace.storage.LogSlice;
import java.nio.channels.FileChannel;

/** Records that go from their file to the socket. Whoever does not encode them in a reply closes the slice. */
record SliceRecords(LogSlice slice, FileChannel file) implements OutgoingRecords {
    @Override
    public int sizeInBytes() {
        return slice.sizeBytes();
    }

    @Override
    public FileSpan intoRegion() {
        return new FileSpan(file, slice.filePosition(), slice.sizeBytes(), slice::close);
    }
}
