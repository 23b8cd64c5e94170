package dev.headrace.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.directory.DataDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.storage.RaftStorageMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VoteFileTest {
    @TempDir
    Path root;

    @Test
    void aFailedWriteKeepsTheOldVoteAndStopsAllLaterOnes() throws IOException {
        Path path = root.resolve("raft-meta");
        List<IOException> failures = new ArrayList<>();
        var file = new VoteFile(path, RaftStorageMetadata.getDefault(), failures::add);
        file.persist(vote(3));
        Path obstacle = Files.createDirectory(root.resolve("raft-meta.tmp"));

        assertThatThrownBy(() -> file.persist(vote(4))).isInstanceOf(IOException.class);
        Files.delete(obstacle);

        assertThatThrownBy(() -> file.persist(vote(5))).hasMessageContaining("could not be stored");
        assertThatThrownBy(file::requireCurrent).hasMessageContaining("could not be stored");
        assertThat(failures).hasSize(1);
        assertThat(file.getMetadata()).isEqualTo(vote(3));
        assertThat(path).hasContent("term=3\nvotedFor=other\n");
    }

    @Test
    void anInterruptIsKeptAndIsNoFailure() throws IOException {
        Path path = root.resolve("raft-meta");
        var file = new VoteFile(path, RaftStorageMetadata.getDefault(), failure -> {});

        Thread.currentThread().interrupt();
        try {
            file.persist(vote(3));
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }

        assertThat(path).hasContent("term=3\nvotedFor=other\n");
    }

    @Test
    void ratisVotesThroughItAndReadsWhatItWrote() throws IOException {
        for (int term = 1; term <= 2; term++) {
            try (var node = RunningNode.start(root)) {
                assertThat(RaftLayout.of(node.directory()).termAndVote())
                        .hasContent("term=" + term + "\nvotedFor="
                                + Roster.peerId(node.directory().identity().directoryId()) + "\n");
            }
        }
    }

    @Test
    void aFirstStartThatFoundTheDiskFullCanBeRepeated() throws IOException {
        RunningNode.found(root);
        try (var directory = DataDirectory.open(root)) {
            RaftLayout layout = RaftLayout.of(directory);
            Files.createDirectories(layout.segments());
            Files.createFile(layout.termAndVote());
        }

        try (var node = RunningNode.start(root)) {
            assertThat(node.create("orders")).isNotNull();
        }
    }

    private static RaftStorageMetadata vote(long term) {
        return RaftStorageMetadata.valueOf(term, RaftPeerId.valueOf("other"));
    }
}
