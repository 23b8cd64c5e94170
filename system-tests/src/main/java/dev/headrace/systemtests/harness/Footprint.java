package dev.headrace.systemtests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a broker's process holds, as the JVM and Linux count it and not by its own metrics.
 *
 * @param heapKib what survives a full collection
 * @param directKib all that Java code has allocated outside the heap, whether or not through direct buffers
 * @param openFiles sockets too
 */
public record Footprint(long heapKib, long directKib, long threads, long openFiles) {
    /** What the broker's JVM needs: it counts native memory, and a full collection leaves no garbage as filler. */
    public static final List<String> JVM_FLAGS =
            List.of("-XX:NativeMemoryTracking=summary", "-XX:MarkSweepDeadRatio=0");

    private static final Pattern HEAP_BYTES = Pattern.compile("(?m)^Total +\\d+ +(\\d+)$");
    private static final Pattern DIRECT_KIB = Pattern.compile("Other \\(reserved=\\d+KB, committed=(\\d+)KB\\)");

    /** It stops the broker for a full collection. */
    public static Footprint of(Broker broker) {
        String pid = Long.toString(broker.pid());
        String jcmd = Checkout.java().resolveSibling("jcmd").toString();
        String report = Processes.run(
                        new ProcessBuilder(jcmd, "-J-XX:TieredStopAtLevel=1", pid, "-f", "/dev/stdin"),
                        "GC.class_histogram\nVM.native_memory summary scale=KB\n")
                .requireSuccess();
        return new Footprint(
                find(HEAP_BYTES, report) >> 10,
                find(DIRECT_KIB, report),
                count(Path.of("/proc", pid, "task")),
                count(Path.of("/proc", pid, "fd")));
    }

    private static long find(Pattern figure, String report) {
        Matcher matcher = figure.matcher(report);
        if (!matcher.find()) {
            throw new IllegalStateException("jcmd printed nothing like " + figure + ":\n" + report);
        }
        return Long.parseLong(matcher.group(1));
    }

    private static long count(Path directory) {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
