package dev.headrace.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.format.ImageFormat;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Starts from copies of a running node's files, as a crash would leave them, after tearing or damaging them. */
class CrashRecoveryTest {
    @TempDir
    static Path originals;

    @TempDir
    Path root;

    private static String clusterId;

    private RaftLayout layout;
    private Path segment;

    /** Copies the files with topic "first" applied, again with "last" applied too, and leaves them cleanly stopped. */
    @BeforeAll
    static void run() throws IOException {
        try (var node = RunningNode.start(originals.resolve("stopped"))) {
            clusterId = node.image().clusterId();
            node.create("first");
            copy(originals.resolve("stopped"), originals.resolve("earlier"));
            node.create("last");
            copy(originals.resolve("stopped"), originals.resolve("crashed"));
        }
    }

    @BeforeEach
    void locate() {
        layout = RaftLayout.of(root.resolve("metadata"), clusterId);
        segment = layout.segments().resolve("log_inprogress_0");
    }

    /** What can become of the entry that creates "last" when the power fails while it is written. */
    enum Tear {
        CUT_BY_END_OF_FILE,
        SECOND_HALF_STILL_ZERO,
        FIRST_HALF_STILL_ZERO,
        ONE_BIT_WRONG,
        ALL_STILL_ZERO
    }

    @ParameterizedTest
    @EnumSource
    void aTornEntryThatWasNeverAppliedIsDropped(Tear tear) throws IOException {
        copy(originals.resolve("crashed"), root);
        Files.write(layout.appliedMark(), Files.readAllBytes(originals.resolve("earlier/metadata/applied")));
        tearLastCommand(tear);

        try (var node = RunningNode.start(root)) {
            assertThat(node.image().topics()).extracting(Topic::name).containsExactly(Topic.OFFSETS, "first");
            node.create("later");
            assertThat(StoredMetadata.read(node.directory()).image().topic("later"))
                    .isNotNull();
        }
    }

    @ParameterizedTest
    @EnumSource
    void theSameDamageToAnAppliedEntryStopsTheStart(Tear tear) throws IOException {
        copy(originals.resolve("crashed"), root);
        int position = tearLastCommand(tear);

        assertRefusedUntouched("log_inprogress_0", "at byte " + position, "backup");
    }

    /** The last entry is then Ratis's note of the commit index, and the snapshot is ahead of what is left. */
    @Test
    void aTornLastEntryAfterACleanStopLosesNothing() throws IOException {
        copy(originals.resolve("stopped"), root);
        flip(segment, (int) Files.size(segment) - 1);

        try (var node = RunningNode.start(root)) {
            node.create("later");
            assertThat(StoredMetadata.read(node.directory()).image().topics())
                    .extracting(Topic::name)
                    .contains("first", "last", "later");
        }
    }

    @Test
    void anEmptiedListOfVotersIsTakenFromTheLog() throws IOException {
        copy(originals.resolve("crashed"), root);
        Files.write(layout.configuration(), new byte[0]);

        try (var node = RunningNode.start(root)) {
            assertThat(node.image().topic("last")).isNotNull();
            assertThat(ConfigurationFile.read(layout.configuration())).isNotNull();
        }
    }

    @Test
    void aLogThatTheSnapshotHasOvertakenDoesNotSayWhoVotes() throws IOException {
        copy(originals.resolve("stopped"), root);
        flip(segment, (int) Files.size(segment) - 1);
        Files.write(layout.configuration(), new byte[0]);

        assertRefusedUntouched("raft-meta.conf", "does not say who votes");
    }

    @Test
    void damageInTheMiddleStopsTheStart() throws IOException {
        copy(originals.resolve("crashed"), root);
        flip(segment, new String(Files.readAllBytes(segment), StandardCharsets.ISO_8859_1).indexOf("first"));

        assertRefusedUntouched("log_inprogress_0", "damaged", "at byte");
    }

    @Test
    void aTornMarkAndATornNewSegmentLoseNothing() throws IOException {
        copy(originals.resolve("crashed"), root);
        long applied = AppliedMark.read(layout.appliedMark());
        byte[] earlier = Files.readAllBytes(originals.resolve("earlier/metadata/applied"));
        flip(layout.appliedMark(), Arrays.mismatch(earlier, Files.readAllBytes(layout.appliedMark())));
        assertThat(AppliedMark.read(layout.appliedMark())).isBetween(0L, applied - 1);
        SegmentFile.Content content = new SegmentFile(segment, 0, SegmentFile.OPEN).read();
        int entries = content.entries().size();
        Files.write(
                segment.resolveSibling("log_0-" + (entries - 1)),
                Arrays.copyOf(Files.readAllBytes(segment), content.wholeBytes()));
        Files.delete(segment);
        Files.writeString(segment.resolveSibling("log_inprogress_" + entries), "Raft");

        try (var node = RunningNode.start(root)) {
            assertThat(node.image().topic("last")).isNotNull();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "log_inprogress_0, were applied and are missing",
        "raft-meta, it is missing",
        "../../applied, is missing"
    })
    void aVanishedFileStopsTheStart(String name, String message) throws IOException {
        copy(originals.resolve("crashed"), root);
        Files.delete(layout.segments().resolve(name));

        assertRefusedUntouched(message);
    }

    @Test
    void aDamagedOrNewerSnapshotStopsTheStart() throws IOException {
        copy(originals.resolve("stopped"), root);
        Path snapshot = RaftLayout.list(layout.snapshots()).get(0);

        flip(snapshot, 20);
        assertRefusedUntouched(snapshot.getFileName().toString(), "damaged");

        Files.write(snapshot, ImageFormat.encode(ClusterImage.unpopulated("id", "name", 2)));
        assertRefusedUntouched("newer release");
    }

    @Test
    void anotherNodesMetadataIsRefused() throws IOException {
        RunningNode.found(root);
        copy(originals.resolve("crashed/metadata"), layout.root());

        assertRefusedUntouched("is not the metadata of the node");
    }

    @Test
    void aToolSeesTheLastImageAndATornTailAndChangesNothing() throws IOException {
        copy(originals.resolve("crashed"), root);
        byte[] bytes = Files.readAllBytes(segment);
        bytes[bytes.length - 1] = 1;
        Files.write(segment, bytes);
        Map<Path, String> before = contents();

        try (var directory = DataDirectory.openReadOnly(root)) {
            StoredMetadata stored = StoredMetadata.read(directory);
            assertThat(stored.image().topics()).extracting(Topic::name).containsExactly(Topic.OFFSETS, "first", "last");
            assertThat(stored.tornTail().file()).isEqualTo(segment);
        }
        assertThat(contents()).isEqualTo(before);
    }

    /** Makes the last command the end of the log, tears it, and returns where it starts. */
    private int tearLastCommand(Tear tear) throws IOException {
        int start = 0;
        int end = 0;
        int position = "RaftLog1".length();
        for (LogEntryProto entry :
                new SegmentFile(segment, 0, SegmentFile.OPEN).read().entries()) {
            int next = position + CodedOutputStream.computeMessageSizeNoTag(entry) + Integer.BYTES;
            if (entry.hasStateMachineLogEntry()) {
                start = position;
                end = next;
            }
            position = next;
        }
        byte[] bytes = Files.readAllBytes(segment);
        Arrays.fill(bytes, end, bytes.length, (byte) 0);
        int middle = (start + end) / 2;
        switch (tear) {
            case CUT_BY_END_OF_FILE -> bytes = Arrays.copyOf(bytes, middle);
            case SECOND_HALF_STILL_ZERO -> Arrays.fill(bytes, middle, end, (byte) 0);
            case FIRST_HALF_STILL_ZERO -> Arrays.fill(bytes, start, middle, (byte) 0);
            case ONE_BIT_WRONG -> bytes[middle] ^= 1;
            case ALL_STILL_ZERO -> Arrays.fill(bytes, start, end, (byte) 0);
        }
        Files.write(segment, bytes);
        return start;
    }

    private void assertRefusedUntouched(String... words) throws IOException {
        Map<Path, String> before = contents();
        assertThatThrownBy(() -> RunningNode.start(root).close())
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll(words)
                .hasMessageNotContaining("\n");
        assertThat(contents()).isEqualTo(before);
    }

    private Map<Path, String> contents() throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        for (Path file : filesUnder(root)) {
            contents.put(file, Files.isDirectory(file) ? "" : HexFormat.of().formatHex(Files.readAllBytes(file)));
        }
        return contents;
    }

    private static void flip(Path file, int position) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[position] ^= 1;
        Files.write(file, bytes);
    }

    private static void copy(Path from, Path to) throws IOException {
        for (Path file : filesUnder(from)) {
            Path target = to.resolve(from.relativize(file));
            if (Files.isDirectory(file)) {
                Files.createDirectories(target);
            } else {
                Files.copy(file, target);
            }
        }
    }

    private static List<Path> filesUnder(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.toList();
        }
    }
}
