package dev.headrace.systemtests.packages;

import static org.awaitility.Awaitility.await;

import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The tarball, unpacked at a path with a space in it. Its commands never run as root. */
final class Installation implements AutoCloseable {
    private static final boolean AS_ROOT = System.getProperty("user.name").equals("root");
    private static final List<String> AS_NOBODY =
            AS_ROOT ? List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups") : List.of();

    /** A started process, and all that it has printed. */
    record Started(Process process, Path logFile) {
        String log() throws IOException {
            return Files.readString(logFile);
        }

        void awaitReady() {
            await().atMost(Processes.PATIENCE).until(() -> {
                if (!process.isAlive()) {
                    throw new IllegalStateException("The node has ended:\n" + log());
                }
                return log().contains("Headrace ready");
            });
        }

        int stop() throws InterruptedException {
            process.destroy();
            return process.waitFor();
        }
    }

    private final Scratch scratch = new Scratch("packages");
    private final List<Process> started = new ArrayList<>();

    /** The user may write here. */
    final Path work;

    final Path home;

    Installation() throws IOException {
        Files.setPosixFilePermissions(scratch.path(), PosixFilePermissions.fromString("rwxr-xr-x"));
        work = Files.createDirectory(scratch.path().resolve("work"));
        Files.setPosixFilePermissions(work, PosixFilePermissions.fromString("rwxrwxrwx"));
        home = Files.createDirectory(scratch.path().resolve("my programs"));
        String tarball = Checkout.packaged("dist", "headrace", ".tar.gz").toString();
        Processes.run(new ProcessBuilder("tar", "-xzf", tarball, "-C", home.toString(), "--strip-components=1"), "")
                .requireSuccess();
    }

    /** As if the user had unpacked it. */
    void giveToUser() {
        if (AS_ROOT) {
            Processes.run(new ProcessBuilder("chown", "-R", "65534", home.toString()), "")
                    .requireSuccess();
        }
    }

    /** As if somebody else had. */
    void makeReadOnly() {
        if (!AS_ROOT) {
            home.toFile().setWritable(false);
        }
    }

    ProcessBuilder headrace(Map<String, String> variables, List<String> arguments) {
        List<String> words = new ArrayList<>(List.of(home.resolve("headrace").toString()));
        words.addAll(arguments);
        return command(variables, words);
    }

    ProcessBuilder command(Map<String, String> variables, List<String> words) {
        var command = new ProcessBuilder(new ArrayList<>(AS_NOBODY)).directory(work.toFile());
        command.command().addAll(words);
        command.environment().clear();
        command.environment().put("PATH", "/usr/bin:/bin");
        command.environment().put("JAVA_HOME", Checkout.javaHome().toString());
        command.environment().putAll(variables);
        return command;
    }

    Started start(ProcessBuilder command) {
        Path log = scratch.path().resolve("log-" + started.size());
        Process process = Processes.start(command.redirectErrorStream(true).redirectOutput(log.toFile()));
        started.add(process);
        return new Started(process, log);
    }

    @Override
    public void close() {
        started.forEach(Processes::kill);
        home.toFile().setWritable(true);
        scratch.close();
    }
}
