package dev.headrace.systemtests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The source tree under test, and the JDK that every child process shares with this one. */
public final class Checkout {
    private static final Pattern VERSION = Pattern.compile("<version>(.+?)</version>");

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
        return classPathOf("reference-kafka", "classpath.txt");
    }

    /** The same, with Kafka's kit for running a cluster inside a test. */
    public static String kafkaTestKitClassPath() {
        return classPathOf("reference-kafka", "test-kit-classpath.txt");
    }

    /** The file that a module has packaged, with the version between the two parts of its name. */
    public static Path packaged(String module, String prefix, String suffix) {
        try {
            Matcher version = VERSION.matcher(Files.readString(root().resolve("pom.xml")));
            if (!version.find()) {
                throw new IllegalStateException("pom.xml has no version");
            }
            return root().resolve(module).resolve("target").resolve(prefix + "-" + version.group(1) + suffix);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Kafka Connect and MirrorMaker 2, likewise. */
    static String mirrorMakerClassPath() {
        return classPathOf("mirror-maker", "classpath.txt");
    }

    private static String classPathOf(String module, String fileName) {
        Path file =
                root().resolve("system-tests").resolve(module).resolve("target").resolve(fileName);
        try {
            return Files.readString(file).strip();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read " + file + "; run `mvn -DskipTests package` first", e);
        }
    }
}
