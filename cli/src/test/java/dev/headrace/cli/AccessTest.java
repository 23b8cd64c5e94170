package dev.headrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.server.SecuredNode;
import dev.headrace.server.tls.KeyFiles;
import dev.headrace.server.tls.TestCertificates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Logins and TLS, each with a command that speaks Kafka's protocol and one that speaks HTTP. */
class AccessTest {
    private static final List<String> BOTH = List.of("topic list", "node list");

    private static Path directory;
    private static SecuredNode node;

    @BeforeAll
    static void start(@TempDir Path temporary) throws Exception {
        directory = temporary;
        node = new SecuredNode(directory);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void aPasswordComesFromAFileAVariableOrAPrompt() throws IOException {
        Path file = Files.writeString(directory.resolve("password"), SecuredNode.PASSWORD + "\r\n");
        for (String command : BOTH) {
            secure(command).with("--login", "admin", "--password-file", file).succeeds();
            plain(command).environment(admin()).succeeds();
            Cli asked = secure(command).with("--login", "admin").answering(SecuredNode.PASSWORD);
            asked.succeeds();
            assertThat(asked.err()).isEqualTo("Password of admin: ");
        }
    }

    @Test
    void recordsGoInAndOutAndAChangeIsMadeOverHttp() {
        secure("topic create kept").environment(admin()).succeeds();
        secure("topic produce kept").environment(admin()).input("hello\n").succeeds();

        assertThat(secure("topic consume kept --count 1").environment(admin()).succeeds())
                .isEqualTo("hello\n");
        secure("view create part --source kept --tags a").environment(admin()).succeeds();
    }

    @Test
    void aTokenOfTheClusterOrOfTheProviderServesBothProtocols() throws Exception {
        Path own = Files.writeString(directory.resolve("token"), node.issueToken() + "\n");
        String foreign = node.provider().token(SecuredNode.OUTSIDER, System.currentTimeMillis() + 600_000);
        String expired = node.provider().token(SecuredNode.OUTSIDER, 1_000);
        for (String command : BOTH) {
            secure(command)
                    .with("--token-file", own)
                    .environment(Map.of("HEADRACE_LOGIN", "unused"))
                    .succeeds();
            plain(command).environment(Map.of("HEADRACE_TOKEN", foreign)).succeeds();
            assertThat(plain(command)
                            .environment(Map.of("HEADRACE_TOKEN", expired))
                            .fails(1))
                    .contains("login failed", "Check the token in HEADRACE_TOKEN")
                    .doesNotContain(expired);
        }
    }

    @Test
    void deletingAdminIsRefusedInADryRunToo() {
        for (String how : List.of("--dry-run", "--yes")) {
            assertThat(secure("user delete admin " + how).environment(admin()).fails(1))
                    .contains("cannot be deleted");
        }
    }

    @Test
    void aClientCertificateIsALogin() {
        var certified = node.authority().issue("CN=" + SecuredNode.OUTSIDER);
        KeyFiles pem = node.authority().writePair("own", certified);
        Path store = node.authority().writePkcs12("own", certified, "sealed");
        for (String command : BOTH) {
            secure(command)
                    .with("--tls-cert", pem.store(), "--tls-key", pem.key())
                    .succeeds();
            secure(command)
                    .with("--tls-cert", store)
                    .environment(Map.of("HEADRACE_TLS_PASSWORD", "sealed"))
                    .succeeds();
        }
        assertThat(secure("node list").with("--tls-cert", store).fails(1)).contains("--tls-password-file");
    }

    @Test
    void aMissingOrWrongLoginIsNamed() {
        for (String command : List.of("topic list", "node list", "cluster set num.partitions=2")) {
            assertThat(secure(command).fails(1)).contains("requires a login", "--login");
            assertThat(secure(command)
                            .environment(Map.of("HEADRACE_LOGIN", "nobody", "HEADRACE_PASSWORD", "hunter2"))
                            .fails(1))
                    .contains("Check the name 'nobody' and its password")
                    .doesNotContain("hunter2", "begins or ends");
        }
    }

    @Test
    void aRefusedPasswordWithCharactersThatCannotBeSeenIsPointedOut() throws IOException {
        for (String content : List.of("hunter2 \n", " hunter2")) {
            Path file = Files.writeString(directory.resolve("padded"), content);
            for (String command : BOTH) {
                assertThat(secure(command)
                                .with("--login", "padded", "--password-file", file)
                                .fails(1))
                        .contains("begins or ends with a space, a line end or a byte order mark")
                        .doesNotContain("hunter2");
            }
        }
    }

    @Test
    void anUntrustedCertificateAndAMismatchOfTlsAreNamed() {
        Path other = new TestCertificates(directory, "other").authorityFile();
        for (String command : BOTH) {
            assertThat(new Cli(command, "--server", node.secure(), "--tls-ca", other).fails(1))
                    .contains("no trusted authority", "--tls-ca")
                    .doesNotContain("headrace start");
            assertThat(new Cli(command, "--server", node.secure())
                            .environment(admin())
                            .fails(1))
                    .contains("Add --tls");
            assertThat(plain(command).with("--tls").fails(1)).contains("this port speaks TLS");
        }
    }

    @Test
    void wrongUsageIsRefusedBeforeAnyServerIsAsked() {
        assertThat(plain("node list --login admin").fails(2)).contains("--password-file", "HEADRACE_PASSWORD");
        assertThat(plain("node list --login admin:hunter2").fails(2)).doesNotContain("hunter2");
        assertThat(plain("node list --password-file x").fails(2)).contains("needs --login");
        assertThat(plain("node list --tls-key x").fails(2)).contains("needs --tls-cert");
        assertThat(plain("node list --login a --password-file absent").fails(1)).contains("does not exist");
        assertThat(plain("node list")
                        .environment(Map.of("HEADRACE_LOGIN", "a", "HEADRACE_TOKEN", "t"))
                        .fails(2))
                .contains("Give one of them");
    }

    private static Map<String, String> admin() {
        return Map.of("HEADRACE_LOGIN", "admin", "HEADRACE_PASSWORD", SecuredNode.PASSWORD);
    }

    private static Cli secure(String command) {
        return new Cli(
                command, "--server", node.secure(), "--tls-ca", node.authority().authorityFile());
    }

    private static Cli plain(String command) {
        return new Cli(command, "--server", node.plain());
    }
}
