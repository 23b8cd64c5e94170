package dev.headrace.systemtests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** A Headrace node, started as a user starts one: by the checkout's {@code ./headrace start}. */
public final class HeadraceBroker extends BrokerProcess {
    /** Added to the launcher's own flags in tests, where start-up matters more than peak speed. */
    public static final List<String> TEST_JVM = List.of("-XX:TieredStopAtLevel=1");

    private int peerPort = ports.reserve();
    private final int raftPort = ports.reserve();
    private final Map<String, String> settings;
    private final List<String> jvmFlags;
    private final List<String> options = new ArrayList<>();
    private List<String> wrapper = List.of();
    private boolean inOwnRack;
    private @Nullable Certificates certificates;
    private @Nullable OwnDisk disk;

    /** Reserves ports and a directory, and launches nothing. The flags go to {@code JAVA_OPTS}. */
    public HeadraceBroker(Map<String, String> settings, List<String> jvmFlags) {
        super("headrace");
        this.settings = new TreeMap<>(settings);
        this.jvmFlags = List.copyOf(jvmFlags);
    }

    /** A ready node with default settings. */
    public static HeadraceBroker start() {
        return start(Map.of());
    }

    /** A ready node; each setting becomes a {@code --set}. */
    public static HeadraceBroker start(Map<String, String> settings) {
        var broker = new HeadraceBroker(settings, TEST_JVM);
        broker.startOrClose();
        return broker;
    }

    /** A node with this one's settings and flags that joins through it. It is not launched yet. */
    public HeadraceBroker newJoiner() {
        var joiner = new HeadraceBroker(settings, jvmFlags);
        joiner.inOwnRack = inOwnRack;
        joiner.certificates = certificates;
        if (disk != null) {
            joiner.useOwnDisk(disk.capacityBytes());
        }
        joiner.joinThrough(List.of(this));
        return joiner;
    }

    /** From the next launch on, gives {@code --join} with these nodes in place of all earlier options. */
    public void joinThrough(List<HeadraceBroker> members) {
        options.clear();
        addOptions("--join", members.stream().map(HeadraceBroker::peerAddress).collect(Collectors.joining(",")));
    }

    /** Kills the node if it runs and takes its data directory away. Returns where the files are now. */
    public Path loseDisk() {
        if (isRunning()) {
            kill();
        }
        try {
            return Files.move(
                    dataDirectory(),
                    Files.createTempDirectory(scratch.path(), "lost").resolve("data"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs any {@code ./headrace} command to its end. */
    public static Processes.Result run(String... arguments) {
        return Processes.run(launcher(TEST_JVM, List.of(arguments)), "");
    }

    /** Runs a command that asks this node. */
    public Processes.Result ask(String... command) {
        return run(Stream.concat(Stream.of(command), Stream.of("--server", bootstrap()))
                .toArray(String[]::new));
    }

    /** Throws {@link UncheckedIOException} if the node does not answer. */
    public Http.Reply get(String path) {
        return send("GET", path, null);
    }

    public Http.Reply post(String path, String json) {
        return send("POST", path, json);
    }

    public Http.Reply send(String method, String path, @Nullable String json) {
        return Http.call(this, method, path, json);
    }

    /** Whether this launch has heard of the node's removal and emptied its directory. */
    public boolean isRemoved() {
        return log().contains("removed from its cluster and is empty");
    }

    /** Changes a setting from the next launch on. */
    public void set(String key, String value) {
        settings.put(key, value);
    }

    /** Adds options of {@code headrace start} from the next launch on. */
    public void addOptions(String... arguments) {
        options.addAll(List.of(arguments));
    }

    /** From the next launch on, it is the only node in its {@link #rack}, and so are those that it makes joiners of. */
    public void useOwnRack() {
        inOwnRack = true;
    }

    public String rack() {
        return "rack-" + address().getPort();
    }

    /** From the next launch on, has this peer port, which the caller has reserved. */
    public void usePeerPort(int port) {
        peerPort = port;
    }

    /** From the next launch on, it speaks only TLS, to clients and to nodes, and so do its joiners. */
    public void useTls(Certificates certificates) {
        this.certificates = certificates;
        settings.putAll(certificates.nodeSettings());
    }

    /** Before the first launch: puts the data directory on a file system of its own, and likewise its joiners'. */
    public void useOwnDisk(long capacityBytes) {
        disk = new OwnDisk(dataDirectory(), capacityBytes);
        scratch.beforeRemoval(disk::unmount);
    }

    public OwnDisk disk() {
        return Objects.requireNonNull(disk, "The node has no disk of its own");
    }

    /** Kills the node if it runs, and gives it an empty data directory. */
    public void replaceDisk() {
        if (disk == null) {
            loseDisk();
            return;
        }
        if (isRunning()) {
            kill();
        }
        disk.replace();
    }

    @Override
    public Map<String, Object> clientSettings() {
        Map<String, Object> all = new HashMap<>(super.clientSettings());
        if (certificates != null) {
            all.putAll(certificates.clientSettings());
        }
        return Map.copyOf(all);
    }

    @Override
    public SocketFactory sockets() {
        return certificates == null ? super.sockets() : certificates.clientSockets();
    }

    /** Where other nodes reach this one. */
    public String peerAddress() {
        return Ports.LOOPBACK + ":" + peerPort;
    }

    /** The ports on which other nodes, and no clients, connect. */
    List<Integer> portsForNodes() {
        return List.of(peerPort, raftPort);
    }

    /** From the next launch on, starts the launcher through a command that replaces itself with it. */
    void launchThrough(List<String> command) {
        wrapper = List.copyOf(command);
    }

    /** Runs {@code storage verify}, for which the node must be stopped. */
    public Processes.Result verifyStorage() {
        return run("storage", "verify", "--data-dir", dataDirectory().toString());
    }

    @Override
    ProcessBuilder command() {
        List<String> arguments =
                new ArrayList<>(List.of("start", "--data-dir", dataDirectory().toString()));
        arguments.addAll(List.of("--port", Integer.toString(address().getPort())));
        arguments.addAll(List.of("--peer-port", Integer.toString(peerPort)));
        arguments.addAll(List.of("--raft-port", Integer.toString(raftPort)));
        settings.forEach((key, value) -> arguments.addAll(List.of("--set", key + "=" + value)));
        if (inOwnRack) {
            arguments.addAll(List.of("--rack", rack()));
        }
        arguments.addAll(options);
        ProcessBuilder builder = launcher(jvmFlags, arguments);
        builder.command().addAll(0, wrapper);
        return builder;
    }

    private static ProcessBuilder launcher(List<String> jvmFlags, List<String> arguments) {
        var builder = new ProcessBuilder(Checkout.root().resolve("headrace").toString());
        builder.command().addAll(arguments);
        builder.environment().keySet().removeIf(name -> name.startsWith("HEADRACE_"));
        builder.environment().put("JAVA_HOME", Checkout.javaHome().toString());
        builder.environment().put("JAVA_OPTS", String.join(" ", jvmFlags));
        return builder;
    }

    @Override
    boolean isReadyLine(String line) {
        return line.startsWith("Headrace ready");
    }

    @Override
    public String toString() {
        return "Headrace at " + bootstrap();
    }
}
