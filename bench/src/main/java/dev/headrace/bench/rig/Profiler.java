package dev.headrace.bench.rig;

import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** Drives async-profiler in a broker's JVM. The timed runs of a scenario add up in one file of collapsed stacks. */
public final class Profiler implements AutoCloseable {
    /** What is sampled. */
    public enum Event {
        CPU,
        ALLOC,
        WALL
    }

    private final String event;
    private final Scratch scratch = new Scratch("profiler");
    private final Path library = scratch.path().resolve("libasyncProfiler.so");
    private final Set<String> begunScenarios = new HashSet<>();

    Profiler(Event event) {
        this.event = event.name().toLowerCase(Locale.ROOT);
        String platform = System.getProperty("os.arch").equals("aarch64") ? "linux-arm64" : "linux-x64";
        try (InputStream in = Profiler.class.getResourceAsStream("/" + platform + "/libasyncProfiler.so")) {
            if (in == null) {
                throw new IllegalStateException("async-profiler has no library for " + platform);
            }
            Files.copy(in, library);
            Files.createDirectories(directory());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void start(long pid, String scenario) {
        command(pid, (begunScenarios.add(scenario) ? "start" : "resume") + ",threads,event=" + event);
    }

    void stop(long pid, String scenario) {
        command(pid, "stop,collapsed,file=" + fileOf(scenario));
    }

    private Path fileOf(String scenario) {
        return directory().resolve(scenario + "-" + event + ".collapsed");
    }

    private static Path directory() {
        return Checkout.root().resolve("bench/target/profiles");
    }

    private void command(long pid, String options) {
        try {
            VirtualMachine jvm = VirtualMachine.attach(Long.toString(pid));
            try {
                jvm.loadAgentPath(library.toString(), options);
            } finally {
                jvm.detach();
            }
        } catch (AttachNotSupportedException | AgentLoadException | AgentInitializationException | IOException e) {
            throw new IllegalStateException("async-profiler failed on '" + options + "' in process " + pid, e);
        }
    }

    @Override
    public void close() {
        begunScenarios.stream().sorted().forEach(scenario -> System.err.println("Wrote " + fileOf(scenario)));
        scratch.close();
    }
}
