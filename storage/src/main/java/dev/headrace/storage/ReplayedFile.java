package dev.headrace.storage;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A segment file as it will be after replay: its own bytes, with the journal's laid over them. It changes neither. */
final class ReplayedFile implements ByteSource, Closeable {
    private final @Nullable DiskFile file;
    private final ByteSource journal;
    private final NavigableMap<Long, JournalScan.Found> patches = new TreeMap<>();
    private final long fileBytes;
    private long journaledBytes;

    /** The file need not exist. */
    ReplayedFile(Disk disk, Path path, ByteSource journal, List<JournalScan.Found> entries) throws IOException {
        this.fileBytes = disk.exists(path) ? disk.size(path) : 0;
        this.file = fileBytes > 0 ? disk.open(path, Disk.Access.READ) : null;
        this.journal = journal;
        for (JournalScan.Found found : entries) {
            journaledBytes = Math.max(
                    journaledBytes, found.entry().position() + found.entry().length());
            if (found.intact()) {
                patches.put(found.entry().position(), found);
            }
        }
    }

    long size() {
        return Math.max(fileBytes, journaledBytes);
    }

    /** Where the last of the journal's entries for this file ends, or 0. */
    long journaledBytes() {
        return journaledBytes;
    }

    @Override
    public void read(ByteBuffer target, long position) throws IOException {
        long end = Math.min(size(), position + target.remaining());
        for (long at = position; at < end; ) {
            Map.Entry<Long, JournalScan.Found> patch = patches.floorEntry(at);
            long patchEnd = patch == null
                    ? 0
                    : patch.getKey() + patch.getValue().entry().length();
            Long nextPatch = patches.higherKey(at);
            long until = Math.min(end, at < patchEnd ? patchEnd : nextPatch == null ? end : nextPatch);
            ByteBuffer part = target.slice(target.position(), (int) (until - at));
            if (patch != null && at < patchEnd) {
                journal.read(part, patch.getValue().journalPosition() + at - patch.getKey());
            } else if (file != null) {
                file.read(part, at);
            }
            while (part.hasRemaining()) {
                part.put((byte) 0);
            }
            target.position(target.position() + part.limit());
            at = until;
        }
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }
}
