package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/** Seeds on a fake clock and network. A host is named by its first letter, so "a" and "alias" are one machine. */
final class SeedWorld {
    final FakeScheduler clock = new FakeScheduler();
    private final Random random;
    private final Map<Character, Run> running = new HashMap<>();
    private final Map<String, String> rejections = new HashMap<>();

    SeedWorld(long seed) {
        random = new Random(seed);
    }

    /** A data directory. */
    final class Disk implements Formation.Store {
        final Uuid id = freshId();
        final long formattedAtMs = clock.wallClockMs();
        ClusterImage image = ClusterImage.EMPTY;
        Removal removal;
        private Founding founding;
        private Ticket ticket;

        @Override
        public long formattedAtMs() {
            return formattedAtMs;
        }

        @Override
        public Ticket ticket() {
            return ticket;
        }

        @Override
        public Removal removal() {
            return removal;
        }

        @Override
        public void admit(Founding cluster, Ticket given) {
            founding = cluster;
            ticket = given;
            removal = null;
        }

        @Override
        public Founding founding() {
            return founding;
        }

        @Override
        public void found(Founding decided) {
            founding = decided;
        }
    }

    private Uuid freshId() {
        return new Uuid(random.nextLong(), random.nextLong());
    }

    Disk emptyDisk() {
        return new Disk();
    }

    static Candidate.Terms terms(String seeds) {
        return terms("headrace", seeds, Map.of());
    }

    static Candidate.Terms terms(String name, String seeds, Map<String, String> settings) {
        return new Candidate.Terms(name, addresses(seeds), List.of(), settings);
    }

    static Candidate.Terms joining(String members) {
        return new Candidate.Terms("headrace", List.of(), addresses(members), Map.of());
    }

    private static List<Endpoint> addresses(String hosts) {
        return Stream.of(hosts.split(","))
                .filter(host -> !host.isEmpty())
                .map(host -> new Endpoint(host, 1))
                .toList();
    }

    Run start(String host, Disk disk, Candidate.Terms terms) {
        return start(host, disk, terms, FormatLevels.SUPPORTED);
    }

    /** Kills whatever ran on that host. */
    Run start(String host, Disk disk, Candidate.Terms terms, FormatLevels levels) {
        var address = new Endpoint(host, 1);
        return start(host, disk, terms, levels, NodeAddresses.of(address, address, address));
    }

    Run start(String host, Disk disk, Candidate.Terms terms, FormatLevels levels, NodeAddresses told) {
        kill(host);
        var process = new Run();
        var self = new Candidate(disk.id, freshId(), null, told, levels, terms);
        var formation = new Formation(self, disk, disk.image, process, this::freshId);
        process.formation = formation;
        running.put(host.charAt(0), process);
        process.result = formation.start();
        process.refusal = formation.refusal();
        return process;
    }

    /** Whoever dials this host finds something that it cannot talk to. */
    void reject(String host, String why) {
        rejections.put(host, why);
    }

    void kill(String host) {
        Run process = running.remove(host.charAt(0));
        if (process != null) {
            process.dead = true;
        }
    }

    /** One run of a node. Once it is dead none of its tasks run. */
    final class Run implements Peers, Scheduler {
        Formation formation;
        CompletableFuture<Formation.Result> result;
        CompletableFuture<String> refusal;
        private Supplier<Link.Listener> listeners;
        private boolean dead;

        @Override
        public Scheduler loop() {
            return this;
        }

        @Override
        public void accept(Supplier<Link.Listener> taker) {
            listeners = taker;
        }

        @Override
        public void dial(String host, int port, Link.Listener caller) {
            schedule(random.nextInt(30), () -> {
                Run callee = running.get(host.toLowerCase(Locale.ROOT).charAt(0));
                if (rejections.containsKey(host)) {
                    caller.closed(Link.End.REJECTED, rejections.get(host));
                } else if (callee == null || callee.listeners == null) {
                    caller.closed(Link.End.BROKEN, "its name does not resolve");
                } else {
                    var near = new Side(this, caller);
                    var far = new Side(callee, callee.listeners.get());
                    near.other = far;
                    far.other = near;
                    far.listener.opened(far, new Hello("", -1, (short) 1));
                    caller.opened(near, new Hello("", -1, (short) 1));
                }
            });
        }

        @Override
        public long wallClockMs() {
            return clock.wallClockMs();
        }

        @Override
        public long monotonicMs() {
            return clock.monotonicMs();
        }

        @Override
        public void execute(Runnable task) {
            schedule(0, task);
        }

        @Override
        public Timer schedule(long delayMs, Runnable task) {
            return clock.schedule(delayMs, () -> {
                if (!dead) {
                    task.run();
                }
            });
        }
    }

    /** One end of a link. A message takes a while, and arrives even if its sender has died meanwhile. */
    private final class Side implements Link {
        private final Run process;
        private final Listener listener;
        private Side other;
        private boolean closed;

        Side(Run process, Listener listener) {
            this.process = process;
            this.listener = listener;
        }

        @Override
        public void send(ByteBuf... parts) {
            other.process.schedule(random.nextInt(100), () -> other.listener.received(Unpooled.wrappedBuffer(parts)));
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            if (!closed) {
                closed = true;
                process.execute(() -> listener.closed(End.BROKEN, "closed"));
            }
        }
    }
}
