package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Appends, rolls, expires, compacts, truncates, deletes and creates again, in a random interleaving of the store's
 * threads, and ends the process or cuts the power at a random change to the disk, those of recovery included.
 * {@code -Dstorage.seeds=N} runs more seeds, and {@code -Dstorage.seed=N} one.
 */
class PowerCutTest {
    private static final int LIVES = 6;
    private static final int LOGS = 4;

    private long compactions;
    private long interruptedRecoveries;

    @Test
    @Timeout(value = 12, unit = TimeUnit.HOURS)
    void nothingAcknowledgedIsLostAndNothingRemovedComesBack() {
        Long only = Long.getLong("storage.seed");
        long first = only != null ? only : 0;
        long count = only != null ? 1 : Long.getLong("storage.seeds", 300);
        for (long seed = first; seed < first + count; seed++) {
            try {
                new History(seed).run();
            } catch (IOException | RuntimeException | AssertionError e) {
                throw new AssertionError(
                        "Replay with: mvn -pl storage -am test -Dtest=PowerCutTest -Dstorage.seed=" + seed, e);
            }
        }
        if (count >= 100) {
            assertThat(compactions).as("compactions").isGreaterThan(count);
            assertThat(interruptedRecoveries).as("interrupted recoveries").isGreaterThan(count);
        }
    }

    @Test
    void oneSeedGivesOneHistory() throws IOException {
        assertThat(new History(7).run()).isEqualTo(new History(7).run());
    }

    private final class History {
        private final Random random;
        private final SimulatedStore node;
        private final List<LogDriver> logs;
        private boolean lostPower;

        History(long seed) {
            random = new Random(new SplittableRandom(seed).nextLong());
            node = new SimulatedStore(random.nextLong());
            logs = IntStream.range(0, LOGS)
                    .mapToObj(index -> new LogDriver(node, random, index))
                    .toList();
        }

        /** Returns the last checkpoint. */
        byte[] run() throws IOException {
            for (int life = 0; life < LIVES; life++) {
                recover();
                work();
                stop();
            }
            recover();
            node.close();
            assertThat(node.verify().isCorrupt()).isFalse();
            return node.disk.readAll(SimulatedStore.LAYOUT.checkpoint());
        }

        private void recover() throws IOException {
            node.options = new StoreOptions(
                    (64 << 10) << random.nextInt(4),
                    random.nextBoolean() ? 20_000 : 1 << 20,
                    500,
                    0,
                    1 + random.nextInt(10),
                    random.nextBoolean() ? 256 : 1 << 16,
                    Long.MAX_VALUE);
            while (random.nextInt(5) < 2) {
                crashDuringRecovery();
            }
            node.start();
            for (LogDriver log : logs) {
                log.recover(lostPower);
            }
            lostPower = false;
        }

        private void crashDuringRecovery() {
            node.disk.restart();
            node.disk.killAtChange(1 + random.nextInt(30));
            try {
                node.store = JournaledStore.open(
                        node.disk, SimulatedStore.DIRECTORY, node.options, node.threads.threads(), random);
            } catch (IOException e) {
                assertThat(node.disk.isDown()).as("down, after " + e).isTrue();
                interruptedRecoveries++;
            }
            crash();
        }

        private void work() throws IOException {
            boolean faulty = injectFault();
            for (int steps = random.nextInt(700); steps > 0 && isRunning(); steps--) {
                try {
                    step();
                } catch (IOException e) {
                    if (!node.disk.isDown()) {
                        throw e;
                    }
                }
            }
            if (!faulty && !node.disk.isDown()) {
                assertThat(node.store.failure()).isNull();
            }
            compactions += node.store.counters().compactions();
        }

        /** Returns whether the store may fail while the machine is up. */
        private boolean injectFault() {
            int roll = random.nextInt(10);
            if (roll == 0) {
                node.disk.failNextSync(path -> random.nextInt(40) == 0);
            } else if (roll == 1) {
                node.disk.failNextWrite(path -> random.nextInt(100) == 0);
            } else if (roll < 8) {
                node.disk.killAtChange(1 + random.nextInt(600));
            }
            return roll < 2;
        }

        private boolean isRunning() {
            return !node.disk.isDown() && node.store.failure() == null;
        }

        private void step() throws IOException {
            int roll = random.nextInt(100);
            if (roll < 45) {
                logs.get(random.nextInt(LOGS)).act();
            } else if (roll < 60) {
                node.store.submit();
            } else if (roll < 93) {
                for (int tasks = random.nextInt(8); tasks > 0 && node.threads.runOne(); tasks--) {
                    logs.forEach(LogDriver::observe);
                }
            } else if (roll < 97) {
                node.clock.advanceMs(random.nextInt(4_000));
            } else if (roll < 99) {
                node.threads.stall(Stream.of(SeededThreads.Role.values())
                        .filter(role -> random.nextInt(4) == 0)
                        .toArray(SeededThreads.Role[]::new));
            } else {
                node.threads.stall();
                node.settle();
                if (isRunning()) {
                    logs.forEach(LogDriver::checkAtRest);
                }
            }
            logs.forEach(LogDriver::observe);
        }

        private void stop() {
            if (isRunning() && random.nextInt(3) == 0) {
                JournaledStore closing = node.store;
                node.close();
                if (closing.failure() == null) {
                    logs.forEach(LogDriver::closedCleanly);
                }
            }
            crash();
            logs.forEach(LogDriver::observe);
            logs.forEach(LogDriver::checkStopped);
        }

        private void crash() {
            node.kill();
            if (random.nextInt(3) > 0) {
                node.disk.cutPower();
                lostPower = true;
            }
        }
    }
}
