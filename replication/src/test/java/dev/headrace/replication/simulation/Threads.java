package dev.headrace.replication.simulation;

import dev.headrace.protocol.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** The threads of one process. Each runs its tasks in order, whole, and after a random wait. */
final class Threads {
    private static final double HICCUP_CHANCE = 0.002;

    private final World world;
    private final Runnable afterTask;
    private final List<Lane> lanes = new ArrayList<>();
    private final long wallClockOriginMs;
    private final long monotonicOriginMs;
    private long pausedUntilUs;
    private boolean ended;

    Threads(World world, Runnable afterTask) {
        this.world = world;
        this.afterTask = afterTask;
        this.wallClockOriginMs = World.START_WALL_CLOCK_MS + world.between(-500, 500);
        this.monotonicOriginMs = world.between(-1_000_000, 1_000_000);
    }

    /** A thread whose tasks mostly wait for up to this long. */
    Lane lane(int usualWaitUs) {
        var lane = new Lane(usualWaitUs);
        lanes.add(lane);
        return lane;
    }

    void pause(long durationMs) {
        pausedUntilUs = Math.max(pausedUntilUs, world.nowUs() + durationMs * World.MS);
    }

    boolean isRunning() {
        return !ended && world.nowUs() >= pausedUntilUs;
    }

    /** Runs what is queued at once, and no timer, so that a process that is cut off lets go of its buffers. */
    void end() {
        ended = true;
        boolean ran = true;
        for (int rounds = 0; ran; rounds++) {
            if (rounds == 100_000) {
                throw new AssertionError("A stopped node never comes to rest");
            }
            ran = false;
            for (Lane lane : List.copyOf(lanes)) {
                Runnable task = lane.tasks.poll();
                if (task != null) {
                    task.run();
                    ran = true;
                }
            }
        }
    }

    /** One thread. */
    final class Lane implements Scheduler {
        private final int usualWaitUs;
        private final Queue<Runnable> tasks = new ArrayDeque<>();
        private final Runnable turn = this::turn;
        private long stalledUntilUs;
        private long tasksRun;
        private boolean due;

        private Lane(int usualWaitUs) {
            this.usualWaitUs = usualWaitUs;
        }

        void stall(long durationMs) {
            stalledUntilUs = Math.max(stalledUntilUs, world.nowUs() + durationMs * World.MS);
        }

        long tasksRun() {
            return tasksRun;
        }

        @Override
        public long wallClockMs() {
            return wallClockOriginMs + world.nowMs();
        }

        @Override
        public long monotonicMs() {
            return monotonicOriginMs + world.nowMs();
        }

        @Override
        public Timer schedule(long delayMs, Runnable task) {
            var cancelled = new boolean[1];
            world.afterMs(Math.max(0, delayMs), () -> {
                if (!cancelled[0] && !ended) {
                    execute(() -> {
                        if (!cancelled[0]) {
                            task.run();
                        }
                    });
                }
            });
            return () -> cancelled[0] = true;
        }

        @Override
        public void execute(Runnable task) {
            tasks.add(task);
            askForTurn();
        }

        private void askForTurn() {
            if (!due && !ended) {
                due = true;
                world.afterUs(world.random.nextInt(world.chance(HICCUP_CHANCE) ? 60_000 : usualWaitUs), turn);
            }
        }

        private void turn() {
            if (ended) {
                return;
            }
            long waitUs = Math.max(pausedUntilUs, stalledUntilUs) - world.nowUs();
            if (waitUs > 0) {
                world.afterUs(waitUs + world.random.nextInt(usualWaitUs), turn);
                return;
            }
            due = false;
            tasksRun++;
            tasks.remove().run();
            afterTask.run();
            if (!tasks.isEmpty()) {
                askForTurn();
            }
        }
    }
}
