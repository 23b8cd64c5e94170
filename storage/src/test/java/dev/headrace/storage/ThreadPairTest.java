package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ThreadPairTest {
    private final ThreadPair pair = new ThreadPair();
    private final List<Thread> threads = new ArrayList<>();
    private final List<Throwable> uncaught = new CopyOnWriteArrayList<>();

    @BeforeEach
    void start() {
        pair.start(task -> {
            var thread = new Thread(task);
            thread.setDaemon(true);
            thread.setUncaughtExceptionHandler((self, e) -> uncaught.add(e));
            threads.add(thread);
            return thread;
        });
    }

    @AfterEach
    void stop() throws InterruptedException {
        pair.shutdown();
        for (Thread thread : threads) {
            thread.join();
        }
    }

    private static void drain(Executor stage) {
        CompletableFuture.runAsync(() -> {}, stage).join();
    }

    @Test
    void eachStageRunsItsTasksInOrder() {
        List<Integer> inFirst = new ArrayList<>();
        List<Integer> inSecond = new ArrayList<>();
        List<Integer> numbers = IntStream.range(0, 50_000).boxed().toList();
        for (Integer number : numbers) {
            pair.first().execute(() -> {
                inFirst.add(number);
                pair.second().execute(() -> inSecond.add(number));
            });
        }
        drain(pair.first());
        drain(pair.second());

        assertThat(inFirst).isEqualTo(numbers);
        assertThat(inSecond).isEqualTo(numbers);
    }

    @Test
    void aBlockedStageDoesNotHoldUpTheOther() {
        for (int round = 0; round < 2_000; round++) {
            var fromFirst = new CompletableFuture<Void>();
            var queued = new CompletableFuture<Void>();
            pair.first().execute(() -> {
                pair.second().execute(fromFirst::join);
                pair.first().execute(() -> fromFirst.complete(null));
                queued.complete(null);
            });
            queued.join();
            drain(pair.second());

            var fromSecond = new CompletableFuture<Void>();
            pair.first().execute(fromSecond::join);
            pair.second().execute(() -> fromSecond.complete(null));
            drain(pair.first());
        }
        assertThat(uncaught).isEmpty();
    }

    @Test
    void aTaskThatThrowsIsReportedAndEndsNoThread() {
        var bug = new IllegalStateException("a bug");
        for (int i = 0; i < 3; i++) {
            pair.first().execute(() -> {
                throw bug;
            });
        }
        drain(pair.first());

        assertThat(uncaught).containsExactly(bug, bug, bug);
    }

    @Test
    void shutdownRunsWhatIsQueuedAndNothingLater() throws InterruptedException {
        List<String> ran = new CopyOnWriteArrayList<>();
        var gate = new CompletableFuture<Void>();
        pair.first().execute(gate::join);
        pair.first().execute(() -> ran.add("queued"));
        pair.shutdown();
        pair.first().execute(() -> ran.add("late"));
        gate.complete(null);
        stop();

        assertThat(ran).containsExactly("queued");
    }
}
