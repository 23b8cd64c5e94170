package dev.headrace.systemtests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary directory under {@code java.io.tmpdir}, removed on close or when this JVM exits. */
public final class Scratch implements AutoCloseable {
    private final Path path;
    private Runnable beforeRemoval = () -> {};

    public Scratch(String name) {
        try {
            path = Files.createTempDirectory(name + "-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Leftovers.track(this);
    }

    public Path path() {
        return path;
    }

    /** For what must be undone before the files can go, such as a mount. */
    synchronized void beforeRemoval(Runnable action) {
        beforeRemoval = action;
    }

    @Override
    public synchronized void close() {
        Leftovers.forget(this);
        if (!Files.exists(path)) {
            return;
        }
        beforeRemoval.run();
        try (Stream<Path> files = Files.walk(path)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
