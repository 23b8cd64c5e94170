package dev.headrace.cluster.raft;

import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.forming.Founding;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Where things are under a data directory's {@code metadata/}. Ratis chooses most of these names. */
record RaftLayout(Path root, UUID groupId) {
    /** Each cluster has one group, named after its id, so that two clusters cannot mistake each other. */
    static RaftLayout of(Path root, String clusterId) {
        return new RaftLayout(root, UUID.nameUUIDFromBytes(clusterId.getBytes(StandardCharsets.UTF_8)));
    }

    static RaftLayout of(DataDirectory directory) {
        Founding founding = directory.founding();
        return of(directory.metadata(), founding == null ? "" : founding.clusterId());
    }

    Path appliedMark() {
        return root.resolve("applied");
    }

    Path group() {
        return root.resolve(groupId.toString());
    }

    Path segments() {
        return group().resolve("current");
    }

    Path termAndVote() {
        return segments().resolve("raft-meta");
    }

    Path configuration() {
        return segments().resolve("raft-meta.conf");
    }

    Path snapshots() {
        return group().resolve("sm");
    }

    /** Snapshots that are on their way from a leader. */
    Path transfers() {
        return group().resolve("tmp");
    }

    /** Where Ratis puts a snapshot that has arrived. Nothing reads it. */
    Path received() {
        return group().resolve("received");
    }

    /** The entries of a directory; none if it is missing. */
    static List<Path> list(Path directory) throws IOException {
        if (Files.notExists(directory)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        }
    }
}
