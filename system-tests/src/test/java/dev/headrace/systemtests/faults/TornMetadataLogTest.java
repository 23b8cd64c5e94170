package dev.headrace.systemtests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.WireClient;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.internals.ByteUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A power cut can leave half of an entry, which nobody was told of, at the end of the Ratis log. */
@Tag("heavy")
class TornMetadataLogTest {
    private static final int FILE_HEADER_BYTES = "RaftLog1".length();
    private static final int CHECKSUM_BYTES = 4;
    private static final int PREALLOCATED_BYTES = 4096;

    @Test
    void nodeRestartsWithEverythingThatWasAcknowledged() throws IOException {
        try (var broker = HeadraceBroker.start()) {
            createWithRecord(broker, "first");
            broker.kill();
            // Ratis itself refuses to start on this one.
            appendHalfAnEntry(broker, PREALLOCATED_BYTES);
            broker.restart();

            createWithRecord(broker, "second");
            broker.kill();
            appendHalfAnEntry(broker, 0);
            broker.restart();

            createWithRecord(broker, "third");
            try (var client = new WireClient(broker)) {
                for (String topic : List.of("first", "second", "third")) {
                    assertThat(Requests.fetch(client, topic, 0)).containsExactly("in " + topic);
                }
            }
        }
    }

    private static void createWithRecord(HeadraceBroker broker, String topic) {
        try (var client = new WireClient(broker)) {
            Requests.createTopic(client, topic, 1, Map.of());
            Requests.append(client, topic, "in " + topic);
        }
    }

    /** An entry is a varint length, that many bytes and a checksum. A zero in place of a length ends the log. */
    private static void appendHalfAnEntry(HeadraceBroker broker, int zerosAfter) throws IOException {
        Path file = openSegment(broker);
        byte[] log = Files.readAllBytes(file);
        int lastEntryAt = -1;
        int endAt = FILE_HEADER_BYTES;
        while (endAt < log.length && log[endAt] != 0) {
            ByteBuffer entry = ByteBuffer.wrap(log).position(endAt);
            int nextAt = ByteUtils.readUnsignedVarint(entry) + entry.position() + CHECKSUM_BYTES;
            if (nextAt > log.length) {
                break;
            }
            lastEntryAt = endAt;
            endAt = nextAt;
        }
        assertThat(lastEntryAt).as("start of the last entry in %s", file).isPositive();

        int halfBytes = (endAt - lastEntryAt) / 2;
        byte[] torn = Arrays.copyOf(Arrays.copyOf(log, endAt), endAt + halfBytes + zerosAfter);
        System.arraycopy(log, lastEntryAt, torn, endAt, halfBytes);
        Files.write(file, torn);
    }

    private static Path openSegment(HeadraceBroker broker) throws IOException {
        try (Stream<Path> files = Files.walk(broker.dataDirectory())) {
            List<Path> open = files.filter(file -> file.getFileName().toString().matches("log_inprogress_\\d+"))
                    .toList();
            assertThat(open).hasSize(1);
            return open.get(0);
        }
    }
}
