package dev.headrace.systemtests.harness;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The life cycle that both kinds of broker share. One thread at a time drives it. */
public abstract class BrokerProcess implements Broker {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final int LOG_TAIL_CHARS = 8_000;

    final Scratch scratch;
    final Ports ports = new Ports();
    private final InetSocketAddress address = Ports.loopback(ports.reserve());
    private volatile @Nullable Process process;
    private long logStartBytes;

    BrokerProcess(String name) {
        scratch = new Scratch(name);
    }

    abstract ProcessBuilder command();

    abstract boolean isReadyLine(String line);

    @Override
    public final InetSocketAddress address() {
        return address;
    }

    @Override
    public final long pid() {
        return launched().pid();
    }

    @Override
    public final boolean isRunning() {
        Process current = process;
        return current != null && current.isAlive();
    }

    @Override
    public final void launch() {
        if (isRunning()) {
            throw new IllegalStateException("The broker is already running");
        }
        logStartBytes = logFile().toFile().length();
        process = Processes.start(command()
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(logFile().toFile())));
    }

    /** Whether the latest launch has said that it serves clients. */
    public final boolean hasBeenReady() {
        return log().lines().anyMatch(this::isReadyLine);
    }

    @Override
    public final void awaitReady() {
        long startNanos = System.nanoTime();
        while (!hasBeenReady()) {
            if (Processes.awaitExit(launched(), POLL)) {
                throw failure("exited with code " + launched().exitValue() + " before it was ready");
            }
            if (System.nanoTime() - startNanos > Processes.PATIENCE.toNanos()) {
                throw failure("was not ready after " + Processes.PATIENCE);
            }
        }
    }

    @Override
    public final int stop() {
        launched().destroy();
        if (!Processes.awaitExit(launched(), Processes.PATIENCE)) {
            kill();
            throw failure("ignored SIGTERM for " + Processes.PATIENCE);
        }
        return launched().exitValue();
    }

    /** Waits for the process to end by itself, and returns its exit code. */
    public final int awaitExit() {
        if (!Processes.awaitExit(launched(), Processes.PATIENCE)) {
            throw failure("still runs after " + Processes.PATIENCE);
        }
        return launched().exitValue();
    }

    @Override
    public final void kill() {
        Processes.kill(launched());
    }

    @Override
    public final void pause() {
        Processes.signal(launched(), "STOP");
    }

    @Override
    public final void resume() {
        Processes.signal(launched(), "CONT");
    }

    @Override
    public final Path dataDirectory() {
        return scratch.path().resolve("data");
    }

    @Override
    public final Path logFile() {
        return scratch.path().resolve("broker.log");
    }

    /** What the process has printed since its latest launch. */
    public final String log() {
        try (InputStream in = Files.newInputStream(logFile())) {
            in.skipNBytes(logStartBytes);
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public final void close() {
        if (isRunning()) {
            kill();
        }
        ports.close();
        scratch.close();
    }

    /** The first start. A broker that fails it is closed, since no caller holds it yet. */
    final void startOrClose() {
        try {
            restart();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private Process launched() {
        Process current = process;
        if (current == null) {
            throw new IllegalStateException("The broker was never launched");
        }
        return current;
    }

    private IllegalStateException failure(String what) {
        String log = log();
        return new IllegalStateException(
                this + " " + what + ". Its log ends:\n" + log.substring(Math.max(0, log.length() - LOG_TAIL_CHARS)));
    }
}
