package dev.headrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.server.Node;
import dev.headrace.server.NodeConfig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AclTest {
    private static Node node;
    private static Path password;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        password = Files.writeString(directory.resolve("admin.txt"), "admin-password");
        node = Node.start(NodeConfig.builder()
                .dataDir(directory.resolve("data"))
                .port(0)
                .peerPort(0)
                .raftPort(0)
                .adminPasswordFile(password)
                .build());
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    private static Cli acl(String words) {
        return as("admin", "acl " + words);
    }

    /** All users have the same password. */
    private static Cli as(String user, String words) {
        return new Cli(words, "--server", node.clientAddress(), "--login", user, "--password-file", password);
    }

    private static List<String> rows(String words) {
        return acl(words)
                .succeeds()
                .lines()
                .skip(1)
                .map(line -> line.replaceAll(" +", " "))
                .toList();
    }

    @Test
    void aclsAreAddedFoundByWhatTheyCoverAndDeletedAsTheyWereSpelled() {
        String read = "User:ada allow read topic orders literal *";
        String denial = "User:* deny all topic ord prefixed 10.0.0.0/8";
        assertThat(rows("add ada --allow read --topic orders --group billing"))
                .containsExactly("User:ada allow read group billing literal *", read);
        acl("add * --deny ALL --topic ord --prefixed --host 10.0.0.0/8").succeeds();
        acl("add User:bob --allow describe-configs,alter --on-cluster").succeeds();

        assertThat(rows("list ada --topic orders")).containsExactly(denial, read);
        assertThat(acl("list --on-cluster").json().findValuesAsText("operation"))
                .containsExactly("alter", "describe-configs");

        assertThat(acl("delete --topic ord --yes").fails(1)).contains("--prefixed");
        assertThat(acl("delete *").fails(1)).contains("1 denial", "Add --yes");
        assertThat(rows("delete --topic orders --dry-run")).containsExactly(read);
        assertThat(rows("delete --topic orders --yes")).containsExactly(read);
        assertThat(rows("list")).hasSize(4).doesNotContain(read);
    }

    @Test
    void theCommandsNeedNoMoreRightsThanAClientDoes() {
        as("admin", "user create sam").with("--new-password-file", password).succeeds();
        as("admin", "topic create notes").succeeds();
        assertThat(as("sam", "topic produce notes").input("hello\n").fails(1)).contains("'notes'", "acl add");
        acl("add sam --allow write --topic notes").succeeds();
        as("sam", "topic produce notes").input("hello\n").succeeds();
        assertThat(as("sam", "topic consume notes").fails(1)).contains("topic 'notes'", "acl add", "accept.reads");
        assertThat(as("sam", "topic consume notes --group sams").fails(1)).contains("group 'sams'", "acl add");
        assertThat(as("sam", "acl list").fails(1)).contains("'User:sam' lacks the right DESCRIBE on the cluster");

        acl("add sam --allow read,delete --topic notes --group sams").succeeds();
        assertThat(as("sam", "topic consume notes --group sams").succeeds()).isEqualTo("hello\n");
        assertThat(as("sam", "group describe sams").succeeds()).contains("notes");
        as("sam", "topic delete notes").answering("y").succeeds();
        acl("delete sam --yes").succeeds();
    }

    @Test
    void aMistakeIsRefusedBeforeAnythingIsStored() {
        assertThat(acl("add eve --allow read").fails(2)).contains("--topic");
        assertThat(acl("add eve --allow peek --topic t").fails(2)).contains("describe-configs");
        assertThat(acl("add eve --allow read --topic t* --prefixed").fails(2)).contains("no *");
        assertThat(acl("add eve --deny read --topic t --host 10.0.0.1 --host db")
                        .fails(2))
                .contains("'db' is no address");
        assertThat(acl("delete --yes").fails(2)).contains("Say which");
    }
}
