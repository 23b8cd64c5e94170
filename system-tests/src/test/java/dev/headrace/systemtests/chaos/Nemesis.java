package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Links;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.load.Anomalies;
import dev.headrace.systemtests.load.Anomaly;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;

/** Does harm to a cluster, in episodes. The seed fixes the faults and their lengths, but not what they interrupt. */
final class Nemesis {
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
        CUT_INCOMING
    }

    private final Cluster<HeadraceBroker> cluster;
    private final Links links;
    private final Random random;
    private final Anomalies anomalies;
    private final Consumer<String> diary;
    private final List<Fault> deck = new ArrayList<>();
    private final Map<Fault, Integer> counts = new EnumMap<>(Fault.class);
    private final Set<HeadraceBroker> paused = new HashSet<>();
    private final Set<HeadraceBroker> down = new HashSet<>();
    private boolean hasCutLiveNodes;

    /** The nodes must not have been launched yet. */
    Nemesis(Cluster<HeadraceBroker> cluster, long seed, Anomalies anomalies, Consumer<String> diary) {
        this.cluster = cluster;
        links = new Links(cluster.nodes());
        random = new Random(seed);
        this.anomalies = anomalies;
        this.diary = diary;
    }

    /** Piles up a few faults and ends them all. Returns whether the next episode should wait for recovery. */
    boolean episode() {
        for (int left = 1 + random.nextInt(MAX_FAULTS_AT_ONCE); left > 0; left--) {
            List<HeadraceBroker> order = new ArrayList<>(cluster.nodes());
            Collections.shuffle(order, random);
            inflict(draw(), order.get(0), order.get(1));
            linger(MAX_FAULT_MS);
        }
        diary.accept("heal");
        links.heal();
        paused.forEach(Broker::resume);
        paused.clear();
        requireNoSurpriseExit();
        cluster.start();
        down.clear();
        linger(1_000);
        return random.nextBoolean();
    }

    /** Sends SIGTERM, which must end a node well whatever state the others are in. */
    void terminate(HeadraceBroker node) {
        if (paused.remove(node)) {
            node.resume();
        }
        if (down.add(node)) {
            int exitCode = node.stop();
            if (exitCode != 0) {
                anomalies.add(Anomaly.NODE_FAILED, node + " answered SIGTERM with exit code " + exitCode);
            }
        }
    }

    /** Fails if the cuts were in vain, and else says what was done. */
    String summary() {
        if (hasCutLiveNodes && links.droppedPackets() == 0) {
            throw new IllegalStateException("Links were cut, but no packet was dropped");
        }
        return counts + "; " + links.droppedPackets() + " packets dropped";
    }

    /** Every fault comes once before any comes again, so that a short run meets them all. */
    private Fault draw() {
        if (deck.isEmpty()) {
            deck.addAll(List.of(Fault.values()));
            // The faults that happen most in life, and that take effect soonest.
            deck.addAll(List.of(Fault.KILL, Fault.PAUSE));
            Collections.shuffle(deck, random);
        }
        return deck.remove(deck.size() - 1);
    }

    private void inflict(Fault fault, HeadraceBroker node, HeadraceBroker other) {
        requireNoSurpriseExit();
        counts.merge(fault, 1, Integer::sum);
        boolean isPair = fault == Fault.CUT_PAIR || fault == Fault.CUT_ONE_WAY;
        diary.accept(fault + (fault == Fault.KILL_ALL ? "" : " " + node) + (isPair ? " and " + other : ""));
        List<HeadraceBroker> rest =
                cluster.nodes().stream().filter(each -> !each.equals(node)).toList();
        switch (fault) {
            case KILL -> kill(node);
            case KILL_ALL -> cluster.nodes().forEach(this::kill);
            case KILL_WHILE_STARTING -> {
                kill(node);
                node.launch();
                linger(3_000);
                node.kill();
            }
            case TERMINATE -> terminate(node);
            case PAUSE -> {
                if (!down.contains(node) && paused.add(node)) {
                    node.pause();
                }
            }
            case ISOLATE -> rest.forEach(each -> links.cut(node, each));
            case CUT_PAIR -> links.cut(node, other);
            case CUT_ONE_WAY -> links.cutOneWay(node, other);
            case CUT_OUTGOING -> rest.forEach(each -> links.cutOneWay(node, each));
            case CUT_INCOMING -> rest.forEach(each -> links.cutOneWay(each, node));
        }
        hasCutLiveNodes |= fault == Fault.ISOLATE && down.isEmpty() && paused.isEmpty();
    }

    private void kill(HeadraceBroker node) {
        paused.remove(node);
        if (down.add(node)) {
            node.kill();
        }
    }

    private void requireNoSurpriseExit() {
        for (HeadraceBroker node : cluster.nodes()) {
            if (!node.isRunning() && !down.contains(node)) {
                anomalies.add(Anomaly.NODE_FAILED, node + " ended by itself");
            }
        }
        anomalies.requireNone();
    }

    private void linger(int maxMs) {
        Processes.sleep(Duration.ofMillis(maxMs / 10 + random.nextInt(maxMs - maxMs / 10)));
    }
}
