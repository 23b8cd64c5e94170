package dev.headrace.systemtests.ecosystem;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Processes;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A process that should run until it is killed. */
final class Application {
    private static final int LOG_TAIL_CHARS = 3_000;

    private final Process process;
    private final Path log;
    private volatile boolean killed;

    Application(ProcessBuilder command, Path log) {
        this.log = log;
        process = Processes.start(command.redirectErrorStream(true).redirectOutput(log.toFile()));
    }

    /** The command line of a class in {@code system-tests/applications}, with only that module's libraries. */
    static ProcessBuilder java(String simpleName, Path temporaryDirectory, String... arguments) {
        Path built = Checkout.root().resolve("system-tests/applications/target");
        var builder = new ProcessBuilder(Checkout.java().toString());
        builder.command().addAll(Processes.LIGHT_JVM);
        // RocksDB unpacks its library there, and a killed JVM leaves it behind.
        builder.command().add("-Djava.io.tmpdir=" + temporaryDirectory);
        builder.command().add("-Dorg.slf4j.simpleLogger.showDateTime=true");
        builder.command().add("dev.headrace.systemtests.applications." + simpleName);
        builder.command().addAll(List.of(arguments));
        builder.environment().put("CLASSPATH", built.resolve("classes") + File.pathSeparator + built.resolve("lib/*"));
        return builder;
    }

    void kill() {
        killed = true;
        Processes.kill(process);
    }

    /** Does nothing once it has been killed. */
    void signal(String name) {
        requireNoFailure();
        if (!killed) {
            Processes.signal(process, name);
        }
    }

    void requireNoFailure() {
        if (!process.isAlive() && !killed) {
            throw new AssertionError("Exit code " + process.exitValue() + "; see " + log);
        }
    }

    String report() {
        try {
            String text = new String(Files.readAllBytes(log), UTF_8);
            return log + " ends:\n" + text.substring(Math.max(0, text.length() - LOG_TAIL_CHARS));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
