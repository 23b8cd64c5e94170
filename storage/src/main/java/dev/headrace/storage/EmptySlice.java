package dev.headrace.storage;

import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of a read that found nothing. */
record EmptySlice(long endOffset) implements LogSlice {
    @Override
    public int sizeBytes() {
        return 0;
    }

    @Override
    public List<AbortedTransaction> aborted() {
        return List.of();
    }

    @Override
    public @Nullable FileChannel file() {
        return null;
    }

    @Override
    public long filePosition() {
        return 0;
    }

    @Override
    public void copyTo(ByteBuffer target) {}

    @Override
    public void close() {}
}
