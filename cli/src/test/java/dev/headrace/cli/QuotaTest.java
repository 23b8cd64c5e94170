package dev.headrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QuotaTest {
    private static StartedNode node;

    @BeforeAll
    static void start(@TempDir Path directory) {
        node = new StartedNode(directory);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    private static String list() {
        return node.cli("quota list").succeeds().replaceAll(" +", " ");
    }

    @Test
    void aQuotaIsSetChangedExplainedAndDeletedAndEachStepIsAudited() {
        assertThat(node.cli("quota set --user ada --produce 10MB/s --dry-run").succeeds())
                .startsWith("Would set");
        assertThat(list()).doesNotContain("ada");

        node.cli("quota set --user ada --produce 10MB/s").succeeds();
        assertThat(node.cli("quota set --user User:ada --fetch", "1.5 GiB/s").succeeds())
                .isEqualTo("Set the quota of user 'ada': produce 10MB/s, fetch 1.5GiB/s.\n");
        node.cli("quota set --user ada --default-client-id --produce 64KiB/s").succeeds();
        assertThat(list()).contains("ada <default> 64KiB/s -\nada - 10MB/s 1.5GiB/s");
        assertThat(node.cli("quota list --json").succeeds().replaceAll("\\s", ""))
                .contains("{\"user\":\"ada\",\"client-id\":null},\"produceBytesPerSecond\":65536");
        assertThat(node.cli("quota describe --user ada --client-id loader").succeeds())
                .contains("produce 64KiB/s (the quota of user 'ada' with the default client-id)")
                .contains("fetch 1.5GiB/s (the quota of user 'ada')");

        assertThat(node.cli("quota set --user ada --fetch none").succeeds()).contains("produce 10MB/s, fetch none");
        assertThat(node.cli("quota delete --user ada").fails(1)).contains("Add --yes");
        assertThat(node.cli("quota delete --user ada --yes --cluster other").fails(1))
                .contains("not 'other'");
        assertThat(node.cli("quota delete --user ada --yes").succeeds()).startsWith("Deleted");
        assertThat(node.cli("quota delete --user ada --yes").fails(1)).contains("There is no quota for user 'ada'");
        assertThat(node.cli("audit list").succeeds())
                .contains("quota.alter", "producer_byte_rate=10000000", "unset consumer_byte_rate");
    }

    @Test
    void nonsenseIsRefusedWithWhatWouldDo() {
        assertThat(node.cli("quota set --user bob --produce 10MB").fails(2)).contains("such as 10MB/s");
        assertThat(node.cli("quota set --user bob").fails(2)).contains("Give --produce, --fetch or both");
        assertThat(node.cli("quota set --produce 1MB/s").fails(2)).contains("Say whom");
        assertThat(node.cli("quota set --user bob --default-user --fetch 1MB/s").fails(2))
                .contains("only one of");
        assertThat(node.cli("quota set --fetch 1MB/s --client-id", "").fails(2)).contains("--default-client-id");
        assertThat(node.cli("quota set --user bob --fetch 0B/s").fails(1)).contains("at least 1");
        assertThat(list()).doesNotContain("bob");
    }
}
