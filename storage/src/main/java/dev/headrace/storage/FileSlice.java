package dev.headrace.storage;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A run of batches, with the lease that keeps its file open. */
final class FileSlice implements LogSlice {
    private final BatchRun run;
    private final List<AbortedTransaction> aborted;
    private final OpenFiles.Lease lease;
    private final AtomicBoolean closed = new AtomicBoolean();

    FileSlice(BatchRun run, List<AbortedTransaction> aborted, OpenFiles.Lease lease) {
        this.run = run;
        this.aborted = aborted;
        this.lease = lease;
    }

    @Override
    public int sizeBytes() {
        return run.sizeBytes();
    }

    @Override
    public long endOffset() {
        return run.endOffset();
    }

    @Override
    public List<AbortedTransaction> aborted() {
        return aborted;
    }

    @Override
    public @Nullable FileChannel file() {
        return lease.file().channel();
    }

    @Override
    public long filePosition() {
        return run.position();
    }

    @Override
    public void copyTo(ByteBuffer target) throws IOException {
        ByteBuffer room = target.slice(target.position(), run.sizeBytes());
        lease.file().read(room, run.position());
        if (room.hasRemaining()) {
            throw new EOFException(run.segment().path() + " has been cut short before offset " + run.endOffset());
        }
        target.position(target.position() + run.sizeBytes());
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            lease.close();
        }
    }
}
