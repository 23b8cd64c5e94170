package dev.headrace.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.command.DeleteTopics;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.format.CommandFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.kafka.common.Uuid;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A follower's log of three entries that it has not applied, but may have acknowledged. */
class SharedLogDamageTest {
    private static final int HEADER_BYTES = 8;
    private static final int SECTOR_BYTES = 512;

    private DataDirectory directory;
    private RaftLayout layout;
    private byte[] bytes;
    private int second;
    private int third;
    private int end;

    @BeforeEach
    void write(@TempDir Path root) throws IOException {
        directory = DataDirectory.open(root);
        directory.found(RunningNode.founding(List.of(
                RunningNode.founder(1, directory.identity().directoryId(), 0),
                RunningNode.founder(2, Uuid.randomUuid(), 0),
                RunningNode.founder(3, Uuid.randomUuid(), 0))));
        layout = RaftLayout.of(directory);
        Files.createDirectories(layout.segments());
        second = segment(0, 1).length;
        third = segment(0, 2).length;
        end = segment(0, 3).length;
        bytes = Arrays.copyOf(segment(0, 3), 16 << 10);
    }

    @AfterEach
    void unlock() throws IOException {
        directory.close();
    }

    @Test
    void aWriteThatStoppedAtASectorOrAtTheEndOfTheFileIsCut() throws IOException {
        assertThat(read(Arrays.copyOf(bytes, end - 3)).tornTail().position()).isEqualTo(third);

        Arrays.fill(bytes, (third / SECTOR_BYTES + 1) * SECTOR_BYTES, end, (byte) 0);
        assertThat(read(bytes).tornTail().position()).isEqualTo(third);
    }

    @Test
    void aWriteWhoseSectorsLandedOutOfOrderIsCut() throws IOException {
        Arrays.fill(bytes, second, (second / SECTOR_BYTES + 1) * SECTOR_BYTES, (byte) 0);

        assertThat(read(bytes).tornTail().position()).isEqualTo(second);
    }

    @Test
    void aFlippedBitIsNeverTakenForATornWrite() {
        for (int position : new int[] {HEADER_BYTES, HEADER_BYTES + 1, second + 700, third, third + 1, end - 1}) {
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                byte[] damaged = bytes.clone();
                damaged[position] ^= (byte) (1 << bit);
                assertThatThrownBy(() -> read(damaged), "bit %d of byte %d", bit, position)
                        .hasMessageContainingAll("log_inprogress_0", "damaged", "Nothing was changed");
            }
        }
    }

    @Test
    void segmentsThatAnInstalledSnapshotReplacedAreDropped() throws IOException {
        Files.write(layout.segments().resolve("log_0-2"), segment(0, 3));
        Files.write(layout.segments().resolve("log_inprogress_51"), segment(51, 1));
        assertThatThrownBy(() -> StoredMetadata.read(directory)).hasMessageContaining("starts at entry 51");

        new Snapshots(layout)
                .save(directory.founding().command().applyTo(ClusterImage.EMPTY).image(), TermIndex.valueOf(1, 50));
        StoredMetadata.read(directory).recover();

        assertThat(SegmentFile.listIn(layout.segments()))
                .extracting(SegmentFile::firstIndex)
                .containsExactly(51L);
    }

    private StoredMetadata read(byte[] content) throws IOException {
        Files.write(layout.segments().resolve("log_inprogress_0"), content);
        return StoredMetadata.read(directory);
    }

    private static byte[] segment(long firstIndex, int entries) throws IOException {
        var out = new ByteArrayOutputStream();
        out.write("RaftLog1".getBytes(StandardCharsets.US_ASCII));
        byte[] command = CommandFormat.encode(new DeleteTopics(Collections.nCopies(90, new Uuid(-1, -1))));
        for (int i = 0; i < entries; i++) {
            var entry = new ByteArrayOutputStream();
            LogEntryProto.newBuilder()
                    .setTerm(1)
                    .setIndex(firstIndex + i)
                    .setStateMachineLogEntry(
                            StateMachineLogEntryProto.newBuilder().setLogData(ByteString.copyFrom(command)))
                    .build()
                    .writeDelimitedTo(entry);
            var checksum = new CRC32C();
            checksum.update(entry.toByteArray());
            entry.writeTo(out);
            out.write(ByteBuffer.allocate(Integer.BYTES)
                    .putInt((int) checksum.getValue())
                    .array());
        }
        return out.toByteArray();
    }
}
