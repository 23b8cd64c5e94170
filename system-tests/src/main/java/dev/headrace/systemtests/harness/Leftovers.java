package dev.headrace.systemtests.harness;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes sure that child processes and scratch directories do not outlive this JVM. */
final class Leftovers {
    /**
     * A shutdown hook does not run when this JVM is killed. This shell does: each line it reads is the list of live
     * children, and its input ends when this JVM does. It ignores the Ctrl-C that a terminal sends the whole group.
     */
    private static final String WATCHDOG =
            "trap '' INT HUP; while read -r line; do live=$line; done; [ -z \"$live\" ] || kill -9 $live";

    private static final Set<Process> CHILDREN = ConcurrentHashMap.newKeySet();
    private static final Set<Scratch> DIRECTORIES = ConcurrentHashMap.newKeySet();
    private static @Nullable Process watchdog;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Leftovers::removeAll, "leftovers"));
    }

    private Leftovers() {}

    static void track(Process child) {
        CHILDREN.add(child);
        tellWatchdog();
        var unused = child.onExit().thenRun(() -> {
            CHILDREN.remove(child);
            tellWatchdog();
        });
    }

    static void track(Scratch directory) {
        DIRECTORIES.add(directory);
    }

    static void forget(Scratch directory) {
        DIRECTORIES.remove(directory);
    }

    private static synchronized void tellWatchdog() {
        String live = CHILDREN.stream().map(child -> Long.toString(child.pid())).collect(Collectors.joining(" "));
        try {
            if (watchdog == null) {
                watchdog = new ProcessBuilder("sh", "-c", WATCHDOG)
                        .redirectOutput(Redirect.DISCARD)
                        .redirectError(Redirect.DISCARD)
                        .start();
            }
            watchdog.getOutputStream().write((live + "\n").getBytes(StandardCharsets.US_ASCII));
            watchdog.getOutputStream().flush();
        } catch (IOException e) {
            System.err.println("The watchdog is gone, so children may outlive a kill -9 of this JVM: " + e);
        }
    }

    private static void removeAll() {
        List.copyOf(CHILDREN).forEach(Processes::kill);
        tellWatchdog();
        List.copyOf(DIRECTORIES).forEach(Scratch::close);
    }
}
