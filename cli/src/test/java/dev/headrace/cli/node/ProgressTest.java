package dev.headrace.cli.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.server.nodes.Removal;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressTest {
    private static final long MIB = 1 << 20;

    private final Progress progress = new Progress();

    private String at(long seconds, int replicasLeft, Long bytesLeft) {
        progress.observe(
                List.of(new Removal("c", 4, "leaving", false, replicasLeft, bytesLeft, List.of())), seconds * 1000);
        return progress.bar() + " " + progress.words();
    }

    @Test
    void itGivesBytesRateAndTimeLeftAsSoonAsTheyAreKnown() {
        assertThat(at(0, 8, null)).isEqualTo("[----------------] 8 replicas left");
        assertThat(at(1, 8, 2048 * MIB)).isEqualTo("[----------------] 0 B of 2.0 GiB, 8 replicas left");
        assertThat(at(65, 6, 1536 * MIB))
                .isEqualTo("[####------------] 512.0 MiB of 2.0 GiB, 8.0 MiB/s, 6 replicas and 3m12s left");
        assertThat(at(70, 0, 0L)).startsWith("[################] all replicas have moved");
    }

    @Test
    void newRecordsRaiseTheTotalAndAStallEndsTheEstimate() {
        at(0, 1, 10 * MIB);
        at(1, 1, 6 * MIB);

        assertThat(at(2, 1, 8 * MIB)).contains("4.0 MiB of 12.0 MiB, 2.0 MiB/s");
        assertThat(at(3, 1, null)).contains("4.0 MiB of 12.0 MiB");
        assertThat(at(20, 1, 8 * MIB)).endsWith("4.0 MiB of 12.0 MiB, 1 replica left");
    }
}
