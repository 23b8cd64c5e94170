package dev.headrace.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicTest {
    private static StartedNode node;

    @BeforeAll
    static void start(@TempDir Path directory) {
        node = new StartedNode(directory);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void aTopicIsCreatedListedAndDescribed() {
        assertThat(node.cli("topic create orders --dry-run").succeeds()).startsWith("Would create");
        assertThat(node.cli("topic describe orders").fails(1)).contains("no topic 'orders'");

        node.cli("topic create orders --partitions 3 --set retention.ms=60000").succeeds();
        node.cli("topic produce orders --partition 1").input("a\nb\n").succeeds();

        assertThat(node.cli("topic list").succeeds())
                .containsPattern("orders +3 +1")
                .doesNotContain("__");
        assertThat(node.cli("topic list --internal").json().findValuesAsText("topic"))
                .contains("orders", "__consumer_offsets");
        assertThat(node.cli("topic describe orders").json().findValuesAsText("endOffset"))
                .containsExactly("0", "2", "0");
        assertThat(node.cli("topic describe orders").succeeds()).containsPattern("retention.ms +60000 +topic");
        assertThat(node.cli("topic create orders").fails(1)).contains("already exists");
        assertThat(node.cli("topic create orders --if-not-exists")
                        .json()
                        .get("partitions")
                        .asInt())
                .isEqualTo(3);
    }

    @Test
    void theClustersRefusalsComeThrough() {
        assertThat(node.cli("topic create bad --set retention.msec=1").fails(1)).contains("retention.ms?");
        assertThat(node.cli("topic create", "a\u001b[2Jb").fails(1)).doesNotContain("\u001b");
        assertThat(node.cli("topic produce typo").input("x").fails(1)).contains("no topic 'typo'");
        assertThat(node.cli("topic list").succeeds()).doesNotContain("typo", "bad");
    }

    @Test
    void anAlterationWithAMistakeChangesNothing() {
        node.cli("topic create altered --partitions 2 --set retention.ms=60000").succeeds();

        node.cli("topic alter altered --set retention.ms=1 --partitions 1 --yes")
                .fails(1);
        node.cli("topic alter altered --set retention.ms=1 --partitions 4 --dry-run")
                .succeeds();
        assertThat(node.cli("topic alter altered --set retention.ms=1 --partitions 4")
                        .fails(1))
                .contains("--yes");
        assertThat(node.cli("topic describe altered").succeeds()).contains("60000");

        node.cli("topic alter altered --unset retention.ms --set cleanup.policy=compact --partitions 4 --yes")
                .succeeds();
        assertThat(node.cli("topic describe altered").succeeds())
                .contains("compact", "\n3 ")
                .doesNotContain("60000");
    }

    @Test
    void deletingNeedsConsentAndTheRightCluster() {
        node.cli("topic create doomed").succeeds();

        assertThat(node.cli("topic delete doomed").fails(1)).contains("--yes");
        assertThat(node.cli("topic delete doomed --yes --cluster prod").fails(1))
                .contains("'staging', not 'prod'");
        assertThat(node.cli("topic delete doomed missing --yes").fails(1)).contains("'missing'");
        assertThat(node.cli("topic delete doomed --yes --dry-run").succeeds()).startsWith("Would delete");
        assertThat(node.cli("topic delete doomed").answering("").run()).isEqualTo(1);
        assertThat(node.cli("topic list").succeeds()).contains("doomed");

        node.cli("topic delete doomed --cluster staging").answering("y").succeeds();
        assertThat(node.cli("topic list").succeeds()).doesNotContain("doomed");
    }

    @Test
    void linesPassThroughByteForByte() {
        byte[] input = "k\tv\r\n\t\n\u00ff\0\t\u00c3(\t\u001b\n".getBytes(ISO_8859_1);
        node.cli("topic create raw").succeeds();
        node.cli("topic produce raw --key-separator \\t --header h=a=b --compression gzip")
                .input(input)
                .succeeds();

        var consume = node.cli("topic consume raw --key-separator \\t");
        consume.succeeds();

        assertThat(consume.outBytes()).isEqualTo(input);
        var last = node.cli("topic consume raw --from 2").json();
        assertThat(last.get("keyBase64").asText()).isEqualTo("/wA=");
        assertThat(last.get("headers").toString()).isEqualTo("[{\"key\":\"h\",\"value\":\"a=b\"}]");
    }

    @Test
    void aWholeFileIsOneRecordUpToTheTopicsLimit() {
        byte[] file = new byte[3_000_000];
        new Random(1).nextBytes(file);
        node.cli("topic create files").succeeds();

        assertThat(node.cli("topic produce files --delimiter", "").input(file).fails(1))
                .contains("max.message.bytes");
        node.cli("topic alter files --set max.message.bytes=4000000").succeeds();
        node.cli("topic produce files --delimiter", "").input(file).succeeds();

        var consume = node.cli("topic consume files --delimiter", "");
        consume.succeeds();
        assertThat(consume.outBytes()).isEqualTo(file);
    }

    @Test
    void aFailedRecordIsNamedAlongWithWhatWasStored() {
        node.cli("topic create keyed --set cleanup.policy=compact").succeeds();

        assertThat(node.cli("topic produce keyed --key-separator = --tombstones")
                        .input("a=1\na=\nb\nc=3\n")
                        .fails(1))
                .contains("Record 3 failed", "acknowledged 2 records");
        assertThat(node.cli("topic produce keyed").input("no key").fails(1))
                .contains("Record 1 failed", "acknowledged 0");
        assertThat(node.cli("topic consume keyed --from 1").json().get("value").isNull())
                .isTrue();
    }

    @Test
    void consumingEndsAtTheEndUnlessItFollows() {
        node.cli("topic create tail").succeeds();
        assertThat(node.cli("topic consume tail").succeeds()).isEmpty();
        node.cli("topic produce tail").input("1\n2\n3").succeeds();

        assertThat(node.cli("topic consume tail --count 2").succeeds()).isEqualTo("1\n2\n");
        assertThat(node.cli("topic consume tail --from latest").succeeds()).isEmpty();
        assertThat(node.cli("topic consume tail --from 4").fails(1)).contains("past the end");
        assertThat(node.cli("topic consume tail --partition 1").fails(1)).contains("no partition 1");

        var follow = node.cli("topic consume tail --from 2 --follow");
        var exitCode = follow.runInBackground();
        node.cli("topic produce tail").input("4").succeeds();
        await().atMost(StartedNode.PATIENCE).until(() -> follow.out().equals("3\n4\n"));
        follow.stop.request();
        assertThat(exitCode.join()).isZero();
    }

    @Test
    void aGroupCommitsOnlyWhatLeftTheProcess() {
        node.cli("topic create work").succeeds();
        node.cli("topic produce work").input("1\n2\n3\n").succeeds();

        assertThat(node.cli("topic consume work --group g --count 1").succeeds())
                .isEqualTo("1\n");
        assertThat(node.cli("topic consume work --group g")
                        .outputFailsWith("Broken pipe")
                        .run())
                .isZero();
        assertThat(node.cli("topic consume work --group g")
                        .outputFailsWith("No space left")
                        .fails(1))
                .contains("No space");

        assertThat(node.cli("topic consume work --group g").succeeds()).isEqualTo("2\n3\n");
        assertThat(node.cli("topic consume work --group g").succeeds()).isEmpty();
    }
}
