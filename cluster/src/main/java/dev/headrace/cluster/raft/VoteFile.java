package dev.headrace.cluster.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.cluster.directory.DurableFiles;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.ratis.server.storage.RaftStorageMetadata;
import org.apache.ratis.server.storage.RaftStorageMetadataFile;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the term and the vote, in Ratis's format. Ratis's own writer renames its new file into place even when the
 * write has failed, so a full disk would leave an empty one and a node that cannot start. Nor does it sync the rename.
 */
final class VoteFile implements RaftStorageMetadataFile {
    private final Path file;
    private final Consumer<IOException> onFailure;
    private RaftStorageMetadata stored;
    private volatile @Nullable IOException failure;

    VoteFile(Path file, RaftStorageMetadata stored, Consumer<IOException> onFailure) {
        this.file = file;
        this.stored = stored;
        this.onFailure = onFailure;
    }

    static void write(Path file, long term, String votedFor) throws IOException {
        DurableFiles.replace(file, ("term=" + term + "\nvotedFor=" + votedFor + "\n").getBytes(UTF_8));
    }

    @Override
    public synchronized RaftStorageMetadata getMetadata() {
        return stored;
    }

    @Override
    public synchronized void persist(RaftStorageMetadata next) throws IOException {
        requireCurrent();
        if (!next.equals(stored)) {
            try {
                writeUninterruptibly(next);
            } catch (IOException e) {
                failure = e;
                onFailure.accept(e);
                throw e;
            }
            stored = next;
        }
    }

    /** Ratis interrupts its threads when its role changes, which says nothing about the disk. */
    private void writeUninterruptibly(RaftStorageMetadata next) throws IOException {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    write(file, next.getTerm(), next.getVotedFor().toString());
                    return;
                } catch (ClosedByInterruptException e) {
                    interrupted |= Thread.interrupted();
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Ratis goes on in a term that it could not store. None of that term's entries may then be acknowledged. */
    void requireCurrent() throws IOException {
        IOException earlier = failure;
        if (earlier != null) {
            throw new IOException("The term could not be stored: " + earlier.getMessage(), earlier);
        }
    }
}
