package dev.headrace.systemtests.chaos;

import static dev.headrace.systemtests.fixtures.Patience.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.server.report.NodeList;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Links;
import dev.headrace.systemtests.load.Anomaly;
import dev.headrace.systemtests.load.History;
import dev.headrace.systemtests.load.Remains;
import dev.headrace.systemtests.load.Rest;
import dev.headrace.systemtests.load.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Changes who the members are and what they hold. Between two rests at most one node is removed and at most one disk
 * is given up, so a majority of the voters and a copy of every acknowledged record survive. The nemesis' thread owns it.
 */
final class Turnover implements AutoCloseable {
    private static final int REPLICAS = 3;
    private static final int MAX_NODES = 5;
    private static final int MOVES_AT_ONCE = 3;
    /** For how long a lost node must be said to have a last good copy before the operator believes it. */
    private static final Duration DOUBT = Duration.ofSeconds(10);

    private record Member(int id, HeadraceBroker process) {}

    private final Cluster<HeadraceBroker> cluster;
    private final Links links;
    private final History history;
    private final Consumer<String> diary;
    private final Operator operator;
    /** The members at the last rest. */
    private final Map<HeadraceBroker, Member> known = new LinkedHashMap<>();
    /** Those that were killed since then. */
    private final Set<HeadraceBroker> killed = new HashSet<>();
    /** Those that may have drained themselves since then. */
    private final Set<HeadraceBroker> withDiskErrors = new HashSet<>();

    private @Nullable Member leaving;
    private volatile @Nullable Member lost;
    private volatile boolean isLostForgotten;
    private int lossesAccepted;

    Turnover(Cluster<HeadraceBroker> cluster, Links links, History history, Consumer<String> diary) {
        this.cluster = cluster;
        this.links = links;
        this.history = history;
        this.diary = diary;
        operator = new Operator(cluster.clientSettings(), this::nodes, diary);
    }

    /** The nodes that other faults may hit, that are started again afterwards, and that the operator asks. */
    List<HeadraceBroker> nodes() {
        return cluster.nodes().stream()
                .filter(node -> !(isLostForgotten && is(lost, node)))
                .toList();
    }

    /** Such a node may be removed before it is ready. */
    boolean isLeaving(HeadraceBroker node) {
        return is(leaving, node);
    }

    boolean mayJoin() {
        return staying() < MAX_NODES;
    }

    boolean mayRemove() {
        return leaving == null;
    }

    boolean mayLoseADisk() {
        return lost == null;
    }

    /** One of the nodes that may go. The first never does, so that clients keep one of their bootstrap addresses. */
    HeadraceBroker expendable(List<HeadraceBroker> order) {
        return untouched(order.stream()
                .filter(node -> !node.equals(cluster.nodes().get(0)))
                .toList());
    }

    /** One of the nodes whose id is known, and that is neither lost nor leaving. */
    HeadraceBroker untouched(List<HeadraceBroker> order) {
        return order.stream()
                .filter(node -> known.containsKey(node) && !is(leaving, node) && !is(lost, node))
                .findFirst()
                .orElseThrow();
    }

    void kill(HeadraceBroker node) {
        killed.add(node);
        node.kill();
    }

    /** The node must be {@link #untouched}. The operator resumes it at the next rest. */
    void expectDiskErrors(HeadraceBroker node) {
        withDiskErrors.add(node);
    }

    void join() {
        HeadraceBroker joiner = cluster.nodes().get(0).newJoiner();
        joiner.joinThrough(cluster.nodes());
        links.add(joiner);
        cluster.add(joiner).launch();
        diary.accept(joiner + " joins");
    }

    void remove(HeadraceBroker node) {
        leaving = known.get(node);
        operator.remove(leaving.id());
        keepEnoughNodes();
    }

    /** The node starts again at once, empty. */
    void replaceDisk(HeadraceBroker node) {
        lost = known.get(node);
        node.replaceDisk();
        node.joinThrough(
                cluster.nodes().stream().filter(other -> !other.equals(node)).toList());
        node.launch();
    }

    /** The node must be down or paused, and stays so until it has been forgotten. */
    void forget(HeadraceBroker node) {
        lost = known.get(node);
        isLostForgotten = true;
        operator.forget(lost.id());
        keepEnoughNodes();
    }

    /** The targets may name nodes that are down or gone, and may replace a move that is under way. */
    void move(Random random) {
        List<Integer> ids =
                new ArrayList<>(known.values().stream().map(Member::id).toList());
        for (int count = 0; count < MOVES_AT_ONCE; count++) {
            TopicPartition partition =
                    history.partitions().get(random.nextInt(history.partitions().size()));
            Collections.shuffle(ids, random);
            operator.move(partition, List.copyOf(ids.subList(0, REPLICAS)));
        }
    }

    /** Once all other faults have ended: sees every change to its end, and waits for the cluster to be repaired. */
    void settle() {
        withDiskErrors.stream()
                .filter(node -> !is(leaving, node) && !is(lost, node))
                .forEach(node -> operator.resume(known.get(node).id()));
        withDiskErrors.clear();
        if (lost != null) {
            awaitDeparture(lost.id());
            if (isLostForgotten) {
                requireExit(lost.process());
            }
        }
        patiently("the operator")
                .untilAsserted(() -> assertThat(operator.pending()).isEmpty());
        if (leaving != null) {
            awaitRemoval(leaving);
        }
        leaving = null;
        lost = null;
        isLostForgotten = false;
        killed.clear();
        List<NodeList.Entry> members = Rest.awaitRepaired(cluster, history).nodes();
        known.clear();
        for (HeadraceBroker node : cluster.nodes()) {
            members.stream()
                    .filter(member -> member.peerAddress().equals(node.peerAddress()))
                    .forEach(member -> known.put(node, new Member(member.id(), node)));
        }
    }

    int lossesAccepted() {
        return lossesAccepted;
    }

    private void awaitDeparture(int nodeId) {
        HeadraceBroker asked = cluster.nodes().get(0);
        long[] doubtedSinceNanos = {System.nanoTime()};
        patiently("the departure of node " + nodeId).untilAsserted(() -> {
            List<String> topics = Operator.topicsThatWaitFor(nodeId, asked);
            if (topics.isEmpty() || !topics.stream().allMatch(this::mayDependOnOneDisk)) {
                doubtedSinceNanos[0] = System.nanoTime();
            } else if (System.nanoTime() - doubtedSinceNanos[0] > DOUBT.toNanos()) {
                diary.accept("node " + nodeId + " is said to have the last good copy in " + topics);
                lossesAccepted++;
                operator.forgetAcceptingLoss(nodeId);
                doubtedSinceNanos[0] = System.nanoTime();
            }
            assertThat(Rest.statusOf(asked).nodes())
                    .as("the members; %s wait for it, and the operator has %s", topics, operator.pending())
                    .noneMatch(node -> node.id() == nodeId);
        });
    }

    /**
     * One of two replicas is enough for an in-sync set, a killed node's page cache might have gone with it, and a
     * second node that was killed may have no witness left for its log. In truth another disk has every record, so the
     * history must come out whole even then.
     */
    private boolean mayDependOnOneDisk(String topic) {
        return topic.startsWith(Administrator.SCRATCH)
                || topic.equals(Topics.PAGE_CACHE)
                || killed.stream().anyMatch(node -> !is(lost, node));
    }

    private void requireExit(HeadraceBroker forgotten) {
        if (forgotten.isRunning()) {
            forgotten.resume();
        } else {
            forgotten.launch();
        }
        int exitCode = forgotten.awaitExit();
        if (exitCode != 1 || !forgotten.log().contains("was forgotten")) {
            history.anomalies().add(Anomaly.NODE_FAILED, forgotten + " was forgotten, and ended with " + exitCode);
        }
        cluster.discard(forgotten);
    }

    /** A node that was started after its removal has joined again under a new id, and stays. */
    private void awaitRemoval(Member member) {
        HeadraceBroker node = member.process();
        patiently("the removal of node " + member.id()).untilAsserted(() -> {
            List<NodeList.Entry> members = Rest.statusOf(cluster.nodes().get(0)).nodes();
            assertThat(members).noneMatch(each -> each.id() == member.id());
            if (!node.isRemoved()) {
                assertThat(members).anyMatch(each -> each.peerAddress().equals(node.peerAddress()));
            }
        });
        if (node.isRemoved()) {
            Remains.checkStop(node, history.anomalies());
            cluster.discard(node);
        }
    }

    private void keepEnoughNodes() {
        if (staying() < REPLICAS) {
            join();
        }
    }

    private int staying() {
        return nodes().size() - (leaving == null ? 0 : 1);
    }

    private static boolean is(@Nullable Member member, HeadraceBroker node) {
        return member != null && member.process().equals(node);
    }

    @Override
    public void close() {
        operator.close();
    }
}
