package dev.headrace.cluster.raft;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Where things are under a data directory's {@code metadata/}. Ratis chooses most of these names. */
record RaftLayout(Path root) {
    /** Every cluster has the one group. Peer ids come from directory ids, so clusters cannot mistake each other. */
    static final UUID GROUP_ID = UUID.fromString("48656164-7261-4365-8000-000000000001");

    Path appliedMark() {
        return root.resolve("applied");
    }

    Path group() {
        return root.resolve(GROUP_ID.toString());
    }

    Path segments() {
        return group().resolve("current");
    }

    Path termAndVote() {
        return segments().resolve("raft-meta");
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
