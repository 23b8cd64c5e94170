package dev.headrace.cluster.directory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.controller.Forming;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.forming.Founding;
import dev.headrace.cluster.forming.Removal;
import dev.headrace.cluster.forming.Ticket;
import dev.headrace.cluster.member.Member;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DataDirectoryTest {
    private static final Identity.Membership MEMBER = new Identity.Membership("cluster", 1);

    @TempDir
    Path root;

    private Identity formatAndJoin(Path path) throws IOException {
        try (var directory = DataDirectory.open(path)) {
            var nowhere = new Endpoint("127.0.0.1", 0);
            var self = new ClusterNode(
                    1,
                    0,
                    directory.identity().directoryId(),
                    null,
                    NodeAddresses.of(nowhere, nowhere, nowhere),
                    FormatLevels.SUPPORTED);
            directory.found(Founding.of(Forming.decide("test", Map.of(), List.of(self), Uuid::randomUuid)));
            directory.join(MEMBER);
            return directory.identity();
        }
    }

    private void assertRefused(String... words) {
        assertThatThrownBy(() -> DataDirectory.open(root))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll(words)
                .hasMessageNotContaining("\n");
    }

    private static Founding foundingOfOthers() {
        return Founding.of(Forming.decide("test", Map.of(), List.of(InMemoryCluster.node(1, 0)), Uuid::randomUuid));
    }

    private static Ticket ticketFor(DataDirectory directory) {
        NodeAddresses addresses = InMemoryCluster.node(2, 0).addresses();
        var self = new ClusterNode(2, 0, directory.identity().directoryId(), null, addresses, FormatLevels.SUPPORTED);
        return new Ticket(2, List.of(self), List.of(addresses.peer()));
    }

    @Test
    void aTicketCountsOnlyBesideItsFounding() throws IOException {
        Ticket ticket;
        try (var directory = DataDirectory.open(root)) {
            ticket = ticketFor(directory);
        }
        Files.write(root.resolve("ticket"), ticket.encode());
        try (var afterACrash = DataDirectory.open(root)) {
            assertThat(afterACrash.ticket()).isNull();
            afterACrash.admit(foundingOfOthers(), ticket);
        }
        try (var directory = DataDirectory.open(root)) {
            assertThat(directory.ticket()).isEqualTo(ticket);
        }

        Files.delete(root.resolve("ticket"));
        assertRefused("ticket", "missing");
    }

    @ParameterizedTest
    @CsvSource({"nothing", "clean-stop", "records/owner", "founding"})
    void aRemovedDirectoryIsRenewedWhereverACrashCutThatShort(String deleted) throws IOException {
        Identity old = formatAndJoin(root);
        var removal = new Removal(old.directoryId(), "cluster", List.of(new Endpoint("a", 1)));
        Files.writeString(Files.createDirectory(root.resolve("records/topic")).resolve("segment"), "left over");
        Files.write(root.resolve("removed"), removal.encode());
        Files.deleteIfExists(root.resolve(deleted));

        Identity renewed;
        try (var directory = DataDirectory.open(root)) {
            renewed = directory.identity();
            assertThat(renewed.directoryId()).isNotEqualTo(old.directoryId());
            assertThat(directory.founding()).isNull();
            assertThat(root.resolve("records/topic")).doesNotExist();
        }
        try (var directory = DataDirectory.open(root)) {
            assertThat(directory.identity()).isEqualTo(renewed);
            assertThat(directory.removal()).isEqualTo(removal);
            directory.admit(foundingOfOthers(), ticketFor(directory));
        }
        assertThat(root.resolve("removed")).doesNotExist();
    }

    @Test
    void aDirectoryKeepsItsIdentityAndAnotherGetsItsOwn() throws IOException {
        Identity first = formatAndJoin(root.resolve("new/parents"));

        try (var directory = DataDirectory.open(root.resolve("new/parents"))) {
            assertThat(directory.identity()).isEqualTo(first);
            assertThat(directory.records()).isDirectory();
        }
        assertThat(formatAndJoin(root.resolve("other")).directoryId()).isNotEqualTo(first.directoryId());
    }

    @Test
    void onlyTheOwnerReachesTheMetadataOrARecoverysCopyOfIt() throws IOException {
        formatAndJoin(root);
        try (var directory = DataDirectory.openForRecovery(root)) {
            Changeover changeover = Changeover.begin(directory);

            for (Path each : List.of(
                    directory.metadata(),
                    changeover.metadata(),
                    changeover.aside().resolve("metadata"))) {
                assertThat(Files.getPosixFilePermissions(each)).isEqualTo(PosixFilePermissions.fromString("rwx------"));
            }
        }
    }

    @Test
    void aFreshFileSystemOrAnInterruptedFormattingCountsAsEmpty() throws IOException {
        Files.createDirectory(root.resolve("lost+found"));
        Files.createFile(root.resolve("lock"));
        Files.writeString(root.resolve("identity.tmp"), "half written");

        assertThat(formatAndJoin(root).membership()).isEqualTo(MEMBER);
    }

    @Test
    void someoneElsesDirectoryIsRefusedUntouched() throws IOException {
        Path theirs = Files.createFile(root.resolve("meta.properties"));

        assertRefused("meta.properties", "--data-dir");

        try (Stream<Path> entries = Files.list(root)) {
            assertThat(entries).containsExactly(theirs);
        }
    }

    @Test
    void aFileIsNoDirectory() throws IOException {
        Path file = Files.createFile(root.resolve("file"));

        assertThatThrownBy(() -> DataDirectory.open(file)).hasMessageContainingAll("not a directory", "--data-dir");
    }

    @Test
    void itIsLockedAgainstNodesAndToolsUntilClosed() throws IOException {
        try (var directory = DataDirectory.open(root)) {
            assertRefused("in use", "--data-dir");
            assertThatThrownBy(() -> DataDirectory.openReadOnly(root)).hasMessageContaining("in use");
        }
        try (var tool = DataDirectory.openReadOnly(root)) {
            assertRefused("in use");
        }
        assertThatCode(() -> DataDirectory.open(root).close()).doesNotThrowAnyException();
    }

    @Test
    void onlyAWholeCleanStopFileVouchesForARun() throws IOException {
        try (var directory = DataDirectory.open(root)) {
            assertThat(CleanStop.read(directory)).isEqualTo(Member.UNCLEAN);
            CleanStop.write(directory, 7);
            assertThat(CleanStop.read(directory)).isEqualTo(7);
            Files.writeString(root.resolve("clean-stop"), "something else entirely");
            assertThat(CleanStop.read(directory)).isEqualTo(Member.UNCLEAN);
        }
    }

    @Test
    void aToolFormatsNothing() {
        assertThatThrownBy(() -> DataDirectory.openReadOnly(root))
                .hasMessageContaining("not a Headrace data directory");
        assertThat(root).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"identity, no identity file", "founding, is missing", "metadata, is missing", "records, is missing"})
    void aVanishedPartIsNotMadeAfresh(String part, String message) throws IOException {
        formatAndJoin(root);
        Files.move(root.resolve(part), root.resolve("lost+found"));

        assertRefused(part, message);

        assertThat(root.resolve(part)).doesNotExist();
    }

    @Test
    void emptiedRecordsAreNotTakenForNewOnes() throws IOException {
        formatAndJoin(root);
        Files.delete(root.resolve("records/owner"));

        assertRefused("records", "has been emptied");
    }

    @Test
    void aDamagedOrNewerIdentityIsRefusedUntouched() throws IOException {
        formatAndJoin(root);
        Path file = root.resolve("identity");
        byte[] damaged = Files.readAllBytes(file);
        damaged[10] ^= 1;
        byte[] newer = new Encoder(0x48524944, 2).finish();

        Files.write(file, damaged);
        assertRefused("identity", "damaged");
        Files.write(file, newer);
        assertRefused("identity", "newer release");
        assertThat(file).hasBinaryContent(newer);
    }
}
