package dev.headrace.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class RaftHostTest {
    @Test
    void aNetworkThatNeverFinishesClosingIsInterrupted() throws IOException {
        var interrupted = new CompletableFuture<Boolean>();
        Closeable stuck = () -> {
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException e) {
                interrupted.complete(true);
            }
        };

        RaftHost.closeWithin(stuck, 100);

        assertThat(interrupted).succeedsWithin(Duration.ofMinutes(1));
    }
}
