package dev.headrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.forming.Removal;
import dev.headrace.server.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command itself, on copies of one node's directory. {@link RecoveredClusterTest} starts what it makes. */
class RecoverTest {
    private static Path original;
    private static String whileRunning;

    private Path data;

    @BeforeAll
    static void runANode(@TempDir Path root) {
        try (var cluster = TestCluster.start(root, 1, Map.of())) {
            original = cluster.directory(1);
            new Cli("topic create orders --server", cluster.bootstrap()).succeeds();
            whileRunning = new Cli("cluster recover --yes --data-dir", original).fails(1);
        }
    }

    @BeforeEach
    void copyIt(@TempDir Path root) throws IOException {
        data = root.resolve("data");
        copy(original, data);
    }

    static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> tree = Files.walk(from)) {
            for (Path each : tree.toList()) {
                Files.copy(each, to.resolve(from.relativize(each).toString()));
            }
        }
    }

    @Test
    void eachRefusalGivesItsRemedyAndChangesNothing() throws IOException {
        Map<Path, String> before = TestCluster.contents(data);

        assertThat(whileRunning).contains("in use by another Headrace process", "Stop that one");
        assertThat(recover().fails(1)).contains("make node 1 the only voter", "Add --yes");
        Cli declined = recover().answering("n");
        assertThat(declined.run()).isEqualTo(1);
        assertThat(declined.err()).contains("[y/N]", "Nothing was changed");
        assertThat(recover("--yes", "--cluster", "other").fails(1)).contains("not 'other'", "Check --data-dir");
        assertThat(recover("--yes", "--keep", "7").fails(1)).contains("There is no node '7'", "one of 1 (");
        assertThat(recover("--dry-run").succeeds()).contains("Voter:     node 1", "Nothing was changed");

        assertThat(TestCluster.contents(data)).isEqualTo(before);
    }

    @Test
    void whatIsNotAWholeDataDirectoryIsRefused(@TempDir Path empty) throws IOException {
        assertThat(new Cli("cluster recover --yes --data-dir", empty).fails(1))
                .contains("not a Headrace data directory");
        assertThat(empty).isEmptyDirectory();

        Files.copy(data.resolve("records/owner"), empty.resolve("identity"));
        assertThat(new Cli("cluster recover --yes --data-dir", empty).fails(1)).contains("has never held");

        Files.delete(data.resolve("records/owner"));
        assertThat(recover("--yes").fails(1)).contains("has been emptied, or is another node's");

        Files.write(data.resolve("metadata/applied"), new byte[8192]);
        assertThat(recover("--yes").fails(1)).contains("applied", "damaged");
        assertThat(data.resolve("before-recovery-1")).doesNotExist();
    }

    @Test
    void aRemovedNodeHasNothingToRecover() throws IOException {
        try (var directory = DataDirectory.open(data)) {
            directory.vacate(new Removal(directory.identity().directoryId(), "cluster", List.of()));
        }

        assertThat(recover("--yes").fails(1)).contains("has left its cluster", "another node's data directory");
    }

    @Test
    void theOldFilesAreKeptAndARepeatChangesNothing() throws IOException {
        JsonNode report = recover("--yes", "--cluster", "headrace").json();
        assertThat(report.get("clusterId")).isNotEqualTo(report.get("formerClusterId"));
        assertThat(report.get("mayHaveLostRecords")).isEmpty();
        assertThat(data.resolve("before-recovery-1/founding")).hasSameBinaryContentAs(original.resolve("founding"));
        assertThat(data.resolve("before-recovery-1/metadata/applied"))
                .hasSameBinaryContentAs(original.resolve("metadata/applied"));
        Map<Path, String> recovered = TestCluster.contents(data);

        Cli again = recover("--yes");
        assertThat(again.json()).isEqualTo(report);
        assertThat(again.err()).contains("recovered already");
        assertThat(TestCluster.contents(data)).isEqualTo(recovered);
        new Cli("storage verify --data-dir", data).succeeds();
    }

    @Test
    void aCrashBeforeTheCommitLeavesNoTraceAndOneAfterItIsFinished(@TempDir Path root) throws IOException {
        Files.createDirectories(data.resolve("pending-changeover.tmp/metadata/half-written"));
        JsonNode report = recover("--yes").json();
        assertThat(data.resolve("pending-changeover.tmp")).doesNotExist();

        // Committed, and then cut short after it had removed some of the old files and put in one of the new.
        Path crashed = root.resolve("crashed");
        copy(original, crashed);
        Files.createDirectory(crashed.resolve("pending-changeover"));
        for (String name : new String[] {"metadata", "founding", "identity", "before-recovery-1"}) {
            copy(data.resolve(name), crashed.resolve("pending-changeover").resolve(name));
        }
        Files.delete(crashed.resolve("metadata/applied"));
        Files.write(crashed.resolve("founding"), Files.readAllBytes(data.resolve("founding")));
        data = crashed;

        assertThat(recover("--dry-run").fails(1)).contains("was interrupted", "again without --dry-run");
        assertThat(recover("--yes").json()).isEqualTo(report);
        assertThat(data.resolve("pending-changeover")).doesNotExist();
        assertThat(data.resolve("clean-stop")).doesNotExist();
        new Cli("storage verify --data-dir", data).succeeds();
    }

    @Test
    void whatAnOperatorLeavesInTheDirectoryOrTakesFromItConfusesNothing() throws IOException {
        Path notes = Files.writeString(
                Files.createDirectory(data.resolve("recovery")).resolve("notes"), "mine");
        Files.writeString(
                Files.createDirectory(data.resolve("before-recovery-2")).resolve("report.json"), "{}");

        JsonNode report = recover("--yes").json();

        assertThat(notes).hasContent("mine");
        assertThat(data.resolve("before-recovery-3/report.json")).exists();
        assertThat(recover("--yes").json()).isEqualTo(report);
    }

    private Cli recover(Object... options) {
        return new Cli("cluster recover --data-dir", data).with(options);
    }
}
