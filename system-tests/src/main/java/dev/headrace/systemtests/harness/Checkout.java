package dev.headrace.systemtests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The source tree under test, and the JDK that every child process shares with this one. */
public final class Checkout {
    private Checkout() {}

    /** The system property {@code headrace.checkout}, or else the nearest checkout above the working directory. */
    public static Path root() {
        Path start = Path.of(System.getProperty("headrace.checkout", "")).toAbsolutePath();
        for (Path directory = start; directory != null; directory = directory.getParent()) {
            if (Files.isRegularFile(directory.resolve("system-tests/pom.xml"))) {
                return directory;
            }
        }
        throw new IllegalStateException("No Headrace checkout at or above " + start + "; set -Dheadrace.checkout");
    }

    public static Path javaHome() {
        return Path.of(System.getProperty("java.home"));
    }

    public static Path java() {
        return javaHome().resolve("bin/java");
    }

    /** Apache Kafka's broker and tools, with their own dependencies. */
    public static String kafkaClassPath() {
        return classPathOf("reference-kafka");
    }

    /** Kafka Connect and MirrorMaker 2, likewise. */
    static String mirrorMakerClassPath() {
        return classPathOf("mirror-maker");
    }

    private static String classPathOf(String module) {
        Path file = root().resolve("system-tests").resolve(module).resolve("target/classpath.txt");
        try {
            return Files.readString(file).strip();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read " + file + "; run `mvn -DskipTests package` first", e);
        }
    }
}
