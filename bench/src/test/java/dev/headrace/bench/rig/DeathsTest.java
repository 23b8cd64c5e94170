package dev.headrace.bench.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DeathsTest {
    private static final String FIRST = "10:00:01 Node 2 is declared dead: its connection was refused";
    private static final String SECOND = "10:00:09 Node 2 is declared dead: silent for 2 s";

    private final Deaths deaths = new Deaths();

    @Test
    void anExcuseCoversOneNode() {
        assertThatThrownBy(() -> deaths.requireNoneBut(Set.of(1), List.of(FIRST)))
                .hasMessageContaining(FIRST);
    }

    @Test
    void anExcuseDoesNotCoverALaterDeath() {
        assertThat(deaths.requireNoneBut(Set.of(2), List.of(FIRST))).containsExactly(2);
        assertThat(deaths.requireNoneBut(Set.of(), List.of(FIRST))).isEmpty();

        assertThatThrownBy(() -> deaths.requireNoneBut(Set.of(), List.of(FIRST, SECOND)))
                .hasMessageContaining(SECOND);
    }
}
