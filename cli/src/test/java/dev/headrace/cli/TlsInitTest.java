package dev.headrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.headrace.server.TestCluster;
import dev.headrace.server.tls.Certified;
import dev.headrace.server.tls.KeyFiles;
import dev.headrace.server.tls.TrustFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TlsInitTest {
    @TempDir
    Path root;

    @Test
    void makesAnAuthorityAndCertificatesAndKeepsTheSecretsToTheirOwner() throws Exception {
        Path tls = root.resolve("my tls");

        String out = new Cli("tls init Node-A,kafka.example.com 10.0.0.2 fd00::3 --days 30 --dir", tls).succeeds();

        for (String secret : List.of("authority.key", "admin.password", "node-a.pem", "10.0.0.2.pem", "fd00__3.pem")) {
            assertThat(Files.getPosixFilePermissions(tls.resolve(secret)))
                    .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        }
        X509Certificate first = checked(tls, "node-a.pem").certificate();
        assertThat(first.getSubjectAlternativeNames().stream().map(name -> (Object) name.get(1)))
                .contains("node-a", "kafka.example.com", "localhost");
        assertThat(first.getNotAfter().toInstant())
                .isBetween(
                        Instant.now().plus(Duration.ofDays(29)), Instant.now().plus(Duration.ofDays(30)));
        assertThat(out)
                .contains("--advertise node-a", "--seeds 'node-a,10.0.0.2,[fd00::3]'")
                .contains("--set 'peer.ssl.keystore.location=" + tls + "/node-a.pem'")
                .doesNotContain(Files.readString(tls.resolve("admin.password")).strip(), "--insecure");
    }

    @Test
    void moreNodesComeUnderTheSameAuthorityAndNothingIsOverwritten() throws Exception {
        new Cli("tls init a --dir", root).succeeds();
        Map<Path, String> before = TestCluster.contents(root);

        assertThat(new Cli("tls init b --dir", root).fails(1)).contains("authority.crt' exists", "headrace tls add");
        assertThat(new Cli("tls add b a --dir", root).fails(1)).contains("a.pem' exists", "move the file away");
        assertThat(TestCluster.contents(root)).isEqualTo(before);

        JsonNode added = new Cli("tls add b --join a --days 3650 --dir", root).json();
        assertThat(added.at("/nodes/0/command").asText()).contains("--advertise b", "--join a");
        assertThat(checked(root, "b.pem").certificate().getNotAfter())
                .isEqualTo(TrustFile.ofPem(root.resolve("authority.crt"))
                        .certificates()
                        .get(0)
                        .getNotAfter());
        assertThat(TestCluster.contents(root)).containsAllEntriesOf(before).hasSize(before.size() + 1);
    }

    @Test
    void aDirectoryThatWillNotDoIsNamed() throws IOException {
        Path file = Files.writeString(root.resolve("file"), "");

        assertThat(new Cli("tls init a --dir", file).fails(1)).contains("is in the way", "another --dir");
        assertThat(new Cli("tls add a --dir", root).fails(1)).contains("authority.key' does not exist");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--days 1       | HOST",
                "a --days 0     | 1 to 3650",
                "a A            | given twice",
                "a:9092         | without a port",
                "../a           | nothing that others can connect to",
                "0.0.0.0        | nothing that others can connect to",
                "10.0.0.256     | nothing that others can connect to",
                "a,             | nothing that others can connect to"
            })
    void wrongUsageWritesNothing(String arguments, String expected) {
        assertThat(new Cli("tls init " + arguments + " --dir", root).fails(2)).contains(expected);
        assertThat(root).isEmptyDirectory();
    }

    @Test
    void thePrintedCommandsStartANodeAndLogInToIt() {
        List<String> commands = new Cli("tls init localhost --dir", root)
                .succeeds()
                .lines()
                .filter(line -> line.startsWith("  headrace "))
                .map(line -> line.substring("  headrace ".length()))
                .toList();
        var start = new Cli(commands.get(0).replace("data-localhost", root + "/data"), "--port", 0);
        CompletableFuture<Integer> exitCode = start.runInBackground();
        try {
            await().atMost(StartedNode.PATIENCE)
                    .until(() -> exitCode.isDone() || start.out().endsWith("\n"));
            assertThat(start.out()).as(start.err()).contains("Headrace ready", "peer.ssl.truststore.location=");
            String server = start.out().replaceAll("(?s).*connect to (localhost:\\d+).*", "$1");

            assertThat(new Cli(commands.get(1).replace("localhost:9092", server)).succeeds())
                    .contains("headrace");
        } finally {
            start.stop.request();
        }
        assertThat(exitCode.join()).isZero();
    }

    private static Certified checked(Path tls, String name) throws Exception {
        Certified node = KeyFiles.ofPem(tls.resolve(name), tls.resolve(name)).load(Instant.now());
        TrustFile.ofPem(tls.resolve("authority.crt"))
                .load()
                .checkClientTrusted(node.chain().toArray(X509Certificate[]::new), "UNKNOWN");
        return node;
    }
}
