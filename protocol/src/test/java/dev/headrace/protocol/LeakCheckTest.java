package dev.headrace.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import org.junit.jupiter.api.Test;

class LeakCheckTest {
    @Test
    void noticesABufferThatWasNeverReleased() throws InterruptedException {
        ByteBufAllocator.DEFAULT.directBuffer(16).writeByte(1);

        assertThat(LeakCheck.takeLeaks()).hasSize(1);
    }
}
