package dev.headrace.bench.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ReadCheckTest {
    private final Payloads sent = new Payloads();
    private final ReadCheck check = new ReadCheck(new Payloads(), 3);

    @Test
    void partitionsMayInterleave() {
        check.accept(1, 0, sent.numbered(2));
        check.accept(0, 0, sent.numbered(0));
        assertThat(check.missingCount()).isOne();

        check.accept(0, 1, sent.numbered(1));
        assertThat(check.missingCount()).isZero();
    }

    @Test
    void duplicateFailsEvenInAnotherPartition() {
        check.accept(0, 0, sent.numbered(0));

        assertThatThrownBy(() -> check.accept(1, 0, sent.numbered(0))).hasMessageContaining("duplicate");
    }

    @Test
    void reorderingFails() {
        check.accept(0, 0, sent.numbered(1));

        assertThatThrownBy(() -> check.accept(0, 1, sent.numbered(0))).hasMessageContaining("out of order");
    }

    @Test
    void damagedOrUnsentRecordFails() {
        byte[] damaged = sent.numbered(0).clone();
        damaged[damaged.length - 1] ^= 1;

        assertThatThrownBy(() -> check.accept(0, 0, damaged)).hasMessageContaining("never written");
        assertThatThrownBy(() -> check.accept(0, 0, sent.numbered(3))).hasMessageContaining("never written");
    }
}
