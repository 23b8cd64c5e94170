package dev.headrace.systemtests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Starts child processes that never outlive this JVM. */
public final class Processes {
    /** The limit on every wait for a child. It is generous because tests share their cores. */
    public static final Duration PATIENCE = Duration.ofMinutes(4);

    /** JVM flags that trade peak speed for a quick start and a small footprint. */
    public static final List<String> LIGHT_JVM =
            List.of("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData");

    /** What a finished command left behind. */
    public record Result(int exitCode, String stdout, String stderr) {
        /** Returns the standard output, or fails with all the output if the exit code is not 0. */
        public String requireSuccess() {
            if (exitCode != 0) {
                throw new IllegalStateException("Exit code " + exitCode + "\n" + stdout + stderr);
            }
            return stdout;
        }
    }

    private Processes() {}

    public static Process start(ProcessBuilder command) {
        try {
            Process child = command.start();
            Leftovers.track(child);
            return child;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a command to its end, with {@code stdin} as its whole input. */
    public static Result run(ProcessBuilder command, String stdin) {
        try (var scratch = new Scratch("command")) {
            Path in = Files.writeString(scratch.path().resolve("in"), stdin);
            Path out = scratch.path().resolve("out");
            Path err = scratch.path().resolve("err");
            Process child = start(command.redirectInput(in.toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile()));
            if (!awaitExit(child, PATIENCE)) {
                kill(child);
                throw new IllegalStateException("Still running after " + PATIENCE + "\n" + read(out) + read(err));
            }
            return new Result(child.exitValue(), read(out), read(err));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends SIGKILL to a child and its descendants, and waits for the child to end. */
    public static void kill(Process child) {
        List<ProcessHandle> descendants = child.descendants().toList();
        child.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        child.onExit().join();
    }

    /** Nothing interrupts the thread that drives processes, except to end it. */
    public static void sleep(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** Sends a signal that Java has no call for. A child that has ended gets none, since its id may be reused. */
    public static void signal(Process child, String name) {
        if (!child.isAlive()) {
            throw new IllegalStateException("Process " + child.pid() + " has ended, so it takes no SIG" + name);
        }
        run(new ProcessBuilder("sh", "-c", "kill -s " + name + " " + child.pid()), "")
                .requireSuccess();
    }

    static boolean awaitExit(Process child, Duration limit) {
        try {
            return child.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            kill(child);
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for process " + child.pid(), e);
        }
    }

    /** Unlike {@link Files#readString}, this takes output that ends within a character. */
    static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
