package dev.headrace.bench.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a process has used, according to /proc. */
public record Usage(long pid) {
    /** USER_HZ, which is fixed in Linux's interface to programs. */
    private static final double TICKS_PER_SECOND = 100;

    /** User and system time of all threads. */
    public double cpuSeconds() {
        String stat = read("stat");
        // The command's name may hold spaces. After it come fields 3 onward; utime and stime are 14 and 15.
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        return (Long.parseLong(fields[11]) + Long.parseLong(fields[12])) / TICKS_PER_SECOND;
    }

    public double residentMb() {
        return field("status", "VmRSS") * 1024 / 1e6;
    }

    /** The most that was ever resident; the kernel tracks it, so no peak falls between two samples. */
    public double peakResidentMb() {
        return field("status", "VmHWM") * 1024 / 1e6;
    }

    /** Files, sockets and all else that takes a descriptor. */
    long openFiles() {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc", Long.toString(pid), "fd"))) {
            return descriptors.count();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot list the open files of process " + pid + "; has it died?", e);
        }
    }

    long maxOpenFiles() {
        return field("limits", "Max open files");
    }

    /** Bytes that the process has sent, or caused to be sent, to storage. */
    long writtenBytes() {
        return field("io", "write_bytes");
    }

    private long field(String file, String name) {
        Matcher match = Pattern.compile("(?m)^" + name + ":?\\s*(\\d+)").matcher(read(file));
        if (!match.find()) {
            throw new IllegalStateException("No " + name + " in /proc/" + pid + "/" + file);
        }
        return Long.parseLong(match.group(1));
    }

    private String read(String file) {
        try {
            return Files.readString(Path.of("/proc", Long.toString(pid), file));
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read the usage of process " + pid + "; has it died?", e);
        }
    }
}
