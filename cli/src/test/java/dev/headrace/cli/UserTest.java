package dev.headrace.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UserTest {
    @TempDir
    private Path root;

    private static boolean logsIn(StartedNode node, String name, String password) throws Exception {
        Map<String, Object> config = new HashMap<>(node.clientConfig());
        config.put("security.protocol", "SASL_PLAINTEXT");
        config.put("sasl.mechanism", "SCRAM-SHA-512");
        config.put(
                "sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
                        .formatted(name, password));
        try (Admin client = Admin.create(config)) {
            client.listTopics().names().get(60, SECONDS);
            return true;
        } catch (ExecutionException e) {
            assertThat(e).hasCauseInstanceOf(SaslAuthenticationException.class);
            return false;
        }
    }

    private Path file(String password) throws IOException {
        return Files.writeString(root.resolve("password"), password + "\n");
    }

    @Test
    void usersAreMadeChangedAndDeletedAndNoPasswordIsStored() throws Exception {
        try (var node = new StartedNode(root.resolve("data"))) {
            node.cli("user create ada --new-password-file", file("first-sesame"))
                    .succeeds();
            node.cli("user create bob").answering("typed-sesame\ntyped-sesame").succeeds();
            assertThat(logsIn(node, "ada", "first-sesame")).isTrue();
            assertThat(logsIn(node, "bob", "typed-sesame")).isTrue();
            assertThat(node.cli("user create ada").fails(1)).contains("already exists");
            assertThat(node.cli("user create eve").fails(2)).contains("--new-password-file");
            assertThat(node.cli("user create a:b").fails(2)).contains("without ':'");
            assertThat(node.cli("user create ANONYMOUS").answering("x\nx").run())
                    .isEqualTo(1);
            assertThat(node.cli("user set-password bob")
                            .answering("one\nanother")
                            .run())
                    .isEqualTo(1);
            assertThat(node.cli("user set-password eve").fails(1)).contains("no user");

            node.cli("user set-password ada")
                    .environment(Map.of("HEADRACE_NEW_PASSWORD", "second-sesame"))
                    .succeeds();
            assertThat(logsIn(node, "ada", "first-sesame")).isFalse();
            assertThat(logsIn(node, "ada", "second-sesame")).isTrue();

            node.cli("user delete bob --dry-run").succeeds();
            assertThat(node.cli("user delete bob").fails(1)).contains("--yes");
            assertThat(node.cli("user list").json().findValuesAsText("user")).containsExactly("ada", "bob");
            node.cli("user delete bob --yes").succeeds();
            assertThat(node.cli("user list").succeeds())
                    .contains("ada", "SCRAM-SHA-256,SCRAM-SHA-512")
                    .doesNotContain("bob");
            assertThat(node.cli("audit list --action user --result done").json().findValuesAsText("action"))
                    .containsExactlyInAnyOrder("user.set", "user.set", "user.set", "user.delete");

            node.cli("user create admin").answering("x\nx").succeeds();
            node.cli("user delete admin --dry-run").succeeds();
            node.cli("user delete admin --yes").succeeds();
        }
        try (Stream<Path> files = Files.walk(root.resolve("data/metadata"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file, ISO_8859_1).contains("sesame"))
                        .as("%s", file)
                        .isFalse();
            }
        }
    }

    /** The steps of docs/logins.md. */
    @Test
    void aLostAdminPasswordIsResetThroughTheDataDirectory() throws Exception {
        Path data = root.resolve("data");
        Path password = root.resolve("password");
        String start = "start --port 0 --cluster-name staging --data-dir";
        assertThat(new Cli(start, data, "--admin-password-file", password).fails(1))
                .contains("does not exist");
        assertThat(data).doesNotExist();
        try (var node = new StartedNode(new Cli(start, data, "--admin-password-file", file("lost")))) {
            assertThat(logsIn(node, "admin", "lost")).isTrue();
        }

        new Cli("user reset-admin --data-dir", data).answering("found\nfound").succeeds();

        Files.delete(password);
        try (var node = new StartedNode(new Cli(start, data, "--admin-password-file", password))) {
            assertThat(logsIn(node, "admin", "found")).isTrue();
            assertThat(logsIn(node, "admin", "lost")).isFalse();
            assertThat(data.resolve("admin-reset")).doesNotExist();
        }
    }
}
