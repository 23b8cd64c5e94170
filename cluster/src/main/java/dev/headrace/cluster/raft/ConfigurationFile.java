package dev.headrace.cluster.raft;

import dev.headrace.cluster.directory.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.jspecify.annotations.Nullable;

/**
 * Ratis's copy of the last configuration that it applied. Once the log is purged, nothing else says who votes. Yet
 * Ratis writes it from two threads at once, carries on if that fails, and starts without it if it cannot be read.
 */
final class ConfigurationFile {
    private final RaftLayout layout;
    private @Nullable LogEntryProto latest;

    ConfigurationFile(RaftLayout layout) {
        this.layout = layout;
    }

    /** Null if the file is missing, or holds no configuration. */
    static @Nullable LogEntryProto read(Path file) throws IOException {
        try {
            LogEntryProto entry = Files.exists(file) ? LogEntryProto.parseFrom(Files.readAllBytes(file)) : null;
            return entry != null && entry.getConfigurationEntry().getPeersCount() > 0 ? entry : null;
        } catch (InvalidProtocolBufferException e) {
            return null;
        }
    }

    /**
     * Ratis has tried to store this one, and now it is stored. Each of its threads comes here after its write, so the
     * last to come mends whatever they did to each other.
     */
    synchronized void note(LogEntryProto entry) throws IOException {
        if (latest == null || entry.getIndex() >= latest.getIndex()) {
            latest = entry;
        }
        ensure(entry);
    }

    /** Returns once the latest is on disk. */
    synchronized void secure() throws IOException {
        if (latest != null) {
            ensure(latest);
        }
        DurableFiles.sync(layout.segments());
    }

    private void ensure(LogEntryProto entry) throws IOException {
        Path file = layout.configuration();
        if (!entry.equals(read(file))) {
            // Ratis may be writing the unfinished file of the usual name.
            DurableFiles.replace(file, entry.toByteArray(), file.resolveSibling("voters" + DurableFiles.UNFINISHED));
        }
    }
}
