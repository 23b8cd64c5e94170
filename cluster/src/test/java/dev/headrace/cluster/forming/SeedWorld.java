package dev.headrace.cluster.forming;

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

    SeedWorld(long seed) {
        random = new Random(seed);
    }

    /** A data directory. */
    final class Disk implements Formation.Store {
        final Uuid id = freshId();
        private Founding founding;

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
        List<Endpoint> list = Stream.of(seeds.split(","))
                .filter(host -> !host.isEmpty())
                .map(host -> new Endpoint(host, 1))
                .toList();
        return new Candidate.Terms(name, list, settings);
    }

    Run start(String host, Disk disk, Candidate.Terms terms) {
        return start(host, disk, terms, FormatLevels.SUPPORTED);
    }

    /** Kills whatever ran on that host. */
    Run start(String host, Disk disk, Candidate.Terms terms, FormatLevels levels) {
        kill(host);
        var address = new Endpoint(host, 1);
        var process = new Run();
        var self = new Candidate(disk.id, null, NodeAddresses.of(address, address, address), levels, terms);
        var formation = new Formation(self, disk, process, this::freshId);
        running.put(host.charAt(0), process);
        process.result = formation.start();
        process.refusal = formation.refusal();
        return process;
    }

    void kill(String host) {
        Run process = running.remove(host.charAt(0));
        if (process != null) {
            process.dead = true;
        }
    }

    /** One run of a node. Once it is dead none of its tasks run. */
    final class Run implements Peers, Scheduler {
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
                if (callee == null || callee.listeners == null) {
                    caller.closed(Link.End.BROKEN, "its name does not resolve");
                } else {
                    var link = new OneAnswer(this, caller);
                    caller.opened(link, new Hello("", -1, (short) 1));
                    callee.listeners.get().opened(link, new Hello("", -1, (short) 1));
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

    /** An answer takes a while, and arrives even if its sender has died meanwhile. */
    private final class OneAnswer implements Link {
        private final Run process;
        private final Listener caller;
        private boolean closed;

        OneAnswer(Run process, Listener caller) {
            this.process = process;
            this.caller = caller;
        }

        @Override
        public void send(ByteBuf... parts) {
            process.schedule(random.nextInt(200), () -> caller.received(Unpooled.wrappedBuffer(parts)));
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            if (!closed) {
                closed = true;
                process.execute(() -> caller.closed(End.BROKEN, "closed"));
            }
        }
    }
}
