package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Links;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.load.Anomalies;
import dev.headrace.systemtests.load.Anomaly;
import dev.headrace.systemtests.load.History;
import dev.headrace.systemtests.load.Remains;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Does harm to a cluster, in episodes. The seed fixes the faults and their lengths, but not what they interrupt. */
final class Nemesis implements AutoCloseable {
    private static final int MAX_FAULTS_AT_ONCE = 3;
    /** From well below to well above the silence after which a node counts as dead. */
    private static final int MAX_FAULT_MS = 4_500;

    enum Fault {
        KILL,
        KILL_ALL,
        KILL_WHILE_STARTING,
        TERMINATE,
        PAUSE,
        ISOLATE,
        CUT_PAIR,
        CUT_ONE_WAY,
        CUT_OUTGOING,
        CUT_INCOMING,
        JOIN,
        REMOVE,
        LOSE_DISK,
        FORGET,
        MOVE,
        FILL_DISK,
        EXHAUST_DISK
    }

    /** Which faults come. Besides each once, it repeats those that happen most in life and take effect soonest. */
    enum Repertoire {
        /** It has a join for each way of leaving. */
        ORDINARY(EnumSet.range(Fault.KILL, Fault.MOVE), Fault.KILL, Fault.PAUSE, Fault.JOIN),
        /** The nodes need disks of their own, as for the next. */
        EVERYTHING(EnumSet.allOf(Fault.class), Fault.KILL, Fault.PAUSE, Fault.JOIN),
        /** No process starts or ends, and each episode is followed by a recovery. */
        SURVIVABLE(EnumSet.range(Fault.PAUSE, Fault.CUT_INCOMING), Fault.MOVE, Fault.FILL_DISK);

        @SuppressWarnings("ImmutableEnumChecker") // Stream.toList is unmodifiable.
        private final List<Fault> faults;

        Repertoire(Set<Fault> some, Fault... more) {
            faults = Stream.concat(some.stream(), Stream.of(more)).toList();
        }
    }

    private final Links links;
    private final Turnover turnover;
    private final Random random;
    private final Anomalies anomalies;
    private final Consumer<String> diary;
    private final List<Fault> deck = new ArrayList<>();
    private final Map<Fault, Integer> counts = new EnumMap<>(Fault.class);
    private final Set<HeadraceBroker> paused = new HashSet<>();
    private final Set<HeadraceBroker> down = new HashSet<>();
    private final Shortages shortages = new Shortages();
    private Repertoire repertoire = Repertoire.ORDINARY;
    private boolean hasCutLiveNodes;

    /** The nodes must not have been launched yet. */
    Nemesis(Cluster<HeadraceBroker> cluster, long seed, History history, Consumer<String> diary) {
        links = new Links(cluster.nodes());
        turnover = new Turnover(cluster, links, history, diary);
        random = new Random(seed);
        anomalies = history.anomalies();
        this.diary = diary;
    }

    void choose(Repertoire next) {
        repertoire = next;
        deck.clear();
    }

    /** The lines at level ERROR that its faults have rightly caused. */
    Set<String> expectedErrors() {
        return shortages.expectedErrors();
    }

    /** Piles up a few faults and ends them all. Returns whether the next episode should wait for recovery. */
    boolean episode() {
        for (int left = 1 + random.nextInt(MAX_FAULTS_AT_ONCE); left > 0; left--) {
            // However many nodes there are to choose from, each fault takes the same from the seed.
            inflict(draw(), new Random(random.nextLong()));
            linger(MAX_FAULT_MS);
        }
        diary.accept("heal");
        links.heal();
        shortages.heal();
        paused.forEach(Broker::resume);
        paused.clear();
        requireNoSurpriseExit();
        turnover.nodes().stream().filter(down::contains).forEach(Broker::launch);
        down.clear();
        turnover.nodes().stream().filter(node -> !turnover.isLeaving(node)).forEach(Broker::awaitReady);
        linger(1_000);
        return random.nextBoolean() || repertoire == Repertoire.SURVIVABLE;
    }

    /** Waits until the cluster has got over all episodes so far. It must also be called before the first. */
    void awaitRecovery() {
        turnover.settle();
    }

    /** Fails if the cuts were in vain, and else says what was done. */
    String summary() {
        if (hasCutLiveNodes && links.droppedPackets() == 0) {
            throw new IllegalStateException("Links were cut, but no packet was dropped");
        }
        return counts + "; " + links.droppedPackets() + " packets dropped; " + turnover.lossesAccepted()
                + " times --accept-data-loss"
                + (counts.containsKey(Fault.EXHAUST_DISK)
                        ? "; " + shortages.failedWrites() + " times a write failed for lack of space"
                        : "");
    }

    /** Every fault that is safe comes once before any comes again, so that a short run meets them all. */
    private Fault draw() {
        if (deck.stream().noneMatch(this::isAllowed)) {
            deck.clear();
            deck.addAll(repertoire.faults);
            Collections.shuffle(deck, new Random(random.nextLong()));
        }
        Fault fault = deck.stream().filter(this::isAllowed).findFirst().orElseThrow();
        deck.remove(fault);
        return fault;
    }

    private boolean isAllowed(Fault fault) {
        return switch (fault) {
            case JOIN -> turnover.mayJoin();
            case REMOVE -> turnover.mayRemove();
            case LOSE_DISK, FORGET -> turnover.mayLoseADisk();
            default -> true;
        };
    }

    private void inflict(Fault fault, Random choices) {
        requireNoSurpriseExit();
        counts.merge(fault, 1, Integer::sum);
        List<HeadraceBroker> order = new ArrayList<>(turnover.nodes());
        Collections.shuffle(order, choices);
        HeadraceBroker node = switch (fault) {
            case REMOVE, FORGET -> turnover.expendable(order);
            case LOSE_DISK, EXHAUST_DISK -> turnover.untouched(order);
            default -> order.get(0);
        };
        List<HeadraceBroker> rest =
                order.stream().filter(each -> !each.equals(node)).toList();
        HeadraceBroker other = rest.get(0);
        diary.accept(
                switch (fault) {
                    case KILL_ALL, JOIN, MOVE -> fault.toString();
                    case CUT_PAIR, CUT_ONE_WAY -> fault + " " + node + " and " + other;
                    default -> fault + " " + node;
                });
        switch (fault) {
            case KILL -> kill(node);
            case KILL_ALL -> order.forEach(this::kill);
            case KILL_WHILE_STARTING -> killWhileStarting(node);
            case TERMINATE -> terminate(node);
            case PAUSE -> pause(node);
            case ISOLATE -> rest.forEach(each -> links.cut(node, each));
            case CUT_PAIR -> links.cut(node, other);
            case CUT_ONE_WAY -> links.cutOneWay(node, other);
            case CUT_OUTGOING -> rest.forEach(each -> links.cutOneWay(node, each));
            case CUT_INCOMING -> rest.forEach(each -> links.cutOneWay(each, node));
            case JOIN -> turnover.join();
            case REMOVE -> turnover.remove(node);
            case LOSE_DISK -> loseDisk(node);
            case FORGET -> forget(node, choices.nextBoolean());
            case MOVE -> turnover.move(choices);
            case FILL_DISK -> shortages.fill(node);
            case EXHAUST_DISK -> exhaustDisk(node);
        }
        hasCutLiveNodes |= fault == Fault.ISOLATE && down.isEmpty() && paused.isEmpty();
    }

    private void killWhileStarting(HeadraceBroker node) {
        kill(node);
        node.launch();
        linger(3_000);
        turnover.kill(node);
    }

    private void terminate(HeadraceBroker node) {
        if (!node.hasBeenReady()) {
            // A JVM that has only just been launched has no say in its exit code.
            kill(node);
            return;
        }
        if (paused.remove(node)) {
            node.resume();
        }
        if (down.add(node)) {
            Remains.checkStop(node, anomalies);
        }
    }

    private void pause(HeadraceBroker node) {
        if (!down.contains(node) && paused.add(node)) {
            node.pause();
        }
    }

    private void loseDisk(HeadraceBroker node) {
        kill(node);
        turnover.replaceDisk(node);
        down.remove(node);
    }

    /** A node whose write has failed stays up, and needs room, a restart, and to be resumed. */
    private void exhaustDisk(HeadraceBroker node) {
        turnover.expectDiskErrors(node);
        shortages.exhaust(node, () -> {
            linger(MAX_FAULT_MS);
            requireNoSurpriseExit();
            kill(node);
        });
    }

    /** A node that was only paused wakes in the belief that it is still a member, and perhaps a leader. */
    private void forget(HeadraceBroker node, boolean onlyPause) {
        if (onlyPause) {
            pause(node);
        } else {
            kill(node);
        }
        paused.remove(node);
        turnover.forget(node);
    }

    private void kill(HeadraceBroker node) {
        paused.remove(node);
        if (down.add(node)) {
            turnover.kill(node);
        }
    }

    private void requireNoSurpriseExit() {
        for (HeadraceBroker node : turnover.nodes()) {
            if (!node.isRunning() && !down.contains(node)) {
                anomalies.add(Anomaly.NODE_FAILED, node + " ended by itself");
            }
        }
        anomalies.requireNone();
    }

    private void linger(int maxMs) {
        Processes.sleep(Duration.ofMillis(maxMs / 10 + random.nextInt(maxMs - maxMs / 10)));
    }

    @Override
    public void close() {
        turnover.close();
    }
}
