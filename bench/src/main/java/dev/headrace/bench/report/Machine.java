package dev.headrace.bench.report;

import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Processes;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The hardware and versions that a set of figures belongs to. */
public final class Machine {
    private Machine() {}

    public static String describe(Path scratch) throws IOException {
        FileStore disk = Files.getFileStore(scratch);
        long memoryKib = Long.parseLong(find("MemTotal:\\s*(\\d+)", proc("meminfo")));
        return String.join(
                "\n",
                "CPU       " + Runtime.getRuntime().availableProcessors() + " cores, "
                        + find("model name\\s*: (.*)", proc("cpuinfo")),
                "Load      " + find("^(\\S+)", proc("loadavg")) + " over the last minute",
                "Memory    " + Table.number(memoryKib * 1024 / 1e9) + " GB",
                "Disk      " + disk.type() + " on " + disk.name(),
                "System    Linux " + System.getProperty("os.version") + " " + System.getProperty("os.arch"),
                "JDK       " + System.getProperty("java.vm.name") + " " + Runtime.version(),
                "Headrace  commit " + commit(),
                "Kafka     " + find("kafka_2\\.13-([^/:]+)\\.jar", Checkout.kafkaClassPath()),
                "Client    kafka-clients "
                        + find("kafka-clients-([^/:]+)\\.jar", System.getProperty("java.class.path")));
    }

    private static String commit() {
        var git = new ProcessBuilder("sh", "-c", "git describe --always --dirty || echo unknown");
        return Processes.run(git.directory(Checkout.root().toFile()), "")
                .stdout()
                .strip();
    }

    private static String proc(String name) throws IOException {
        return Files.readString(Path.of("/proc", name));
    }

    private static String find(String pattern, String text) {
        Matcher match = Pattern.compile(pattern).matcher(text);
        return match.find() ? match.group(1) : "unknown";
    }
}
