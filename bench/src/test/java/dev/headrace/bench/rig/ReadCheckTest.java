package dev.headrace.bench.rig;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ReadCheckTest {
    private final Payloads sent = new Payloads();
    private final ReadCheck check = new ReadCheck(new Payloads(), 3, 2, 1);

    @Test
    void partitionsMayInterleave() {
        check.accept(1, 0, sent.numbered(2));
        check.accept(0, 0, sent.numbered(0));

        assertThatCode(() -> check.accept(0, 1, sent.numbered(1))).doesNotThrowAnyException();
    }

    @Test
    void producersMayInterleaveButEachKeepsItsOrder() {
        var ofTwo = new ReadCheck(new Payloads(), 4, 1, 2);
        ofTwo.accept(0, 0, sent.numbered(3));
        ofTwo.accept(0, 1, sent.numbered(0));

        assertThatThrownBy(() -> ofTwo.accept(0, 2, sent.numbered(1))).hasMessageContaining("out of order");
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
