package dev.headrace.cluster;

import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.command.RegisterNode;
import dev.headrace.cluster.controller.Forming;
import dev.headrace.cluster.controller.LeastLoadedPlacement;
import dev.headrace.cluster.controller.SettingEdit;
import dev.headrace.cluster.controller.SettingsAdmin;
import dev.headrace.cluster.controller.TopicAdmin;
import dev.headrace.cluster.controller.TopicRequest;
import dev.headrace.cluster.format.CommandFormat;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.protocol.FakeScheduler;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;

/**
 * A formed cluster, seen from node 1, that applies the real commands on the thread that submits them. Its ids are the
 * same in every run.
 */
public final class InMemoryCluster implements Cluster {
    public static final Actor OPERATOR = new Actor("User:ada", "127.0.0.1", "test");

    private static final AtomicLong AUDITED_COMMANDS = new AtomicLong();

    private final ImageFeed feed = new ImageFeed();
    private final Random random = new Random(1);
    private final Queue<Runnable> uncommitted = new ArrayDeque<>();
    private final TopicAdmin topics = new TopicAdmin(this, new LeastLoadedPlacement(), this::freshId);
    private final Audit audit = auditOf(this);
    private boolean holding;

    public InMemoryCluster() {
        this(1, Map.of());
    }

    public InMemoryCluster(int nodeCount, Map<String, String> settings) {
        List<ClusterNode> founders =
                IntStream.rangeClosed(1, nodeCount).mapToObj(id -> node(id, 0)).toList();
        submit(Forming.decide("test", settings, founders, this::freshId)).join();
        founders.forEach(founder -> restart(founder.id()));
    }

    /** A node with made-up addresses, which nothing listens on. */
    public static ClusterNode node(int id, long epoch) {
        var addresses = NodeAddresses.of(
                new Endpoint("localhost", 9000 + id),
                new Endpoint("localhost", 10_000 + id),
                new Endpoint("localhost", 11_000 + id));
        return new ClusterNode(id, epoch, new Uuid(7, id), null, addresses, FormatLevels.SUPPORTED);
    }

    public Uuid freshId() {
        return new Uuid(random.nextLong(), random.nextLong());
    }

    /** One whose clock stands still, so that it records changes to the metadata and nothing else. */
    public static Audit auditOf(Cluster cluster) {
        return new Audit(cluster, new FakeScheduler(), () -> new Uuid(1, AUDITED_COMMANDS.incrementAndGet()));
    }

    public static Auditor operatorOf(Cluster cluster) {
        return auditOf(cluster).as(OPERATOR, false);
    }

    public Audit audit() {
        return audit;
    }

    public Auditor operator() {
        return audit.as(OPERATOR, false);
    }

    public TopicAdmin topics() {
        return topics;
    }

    public Topic createTopic(String name, int partitions) {
        return createTopic(name, partitions, Map.of());
    }

    public Topic createTopic(String name, int partitions, Map<String, String> settings) {
        var request = new TopicRequest(name, partitions, TopicRequest.DEFAULT, List.of(), edits(settings));
        topics.create(List.of(request), operator()).join().get(0).outcome().require();
        return image().topic(name);
    }

    public void deleteTopic(String name) {
        topics.delete(List.of(image().topic(name).id()), operator()).join().forEach(Outcome::require);
    }

    public void alterTopic(String name, Map<String, String> settings) {
        SettingsAdmin.alterTopic(name, edits(settings), SettingsAdmin.Others.KEEP, operator())
                .join()
                .require();
    }

    public void alterCluster(Map<String, String> settings) {
        SettingsAdmin.alterCluster(edits(settings), SettingsAdmin.Others.KEEP, operator())
                .join()
                .require();
    }

    /** Registers the node again, as its next start after a clean stop would. */
    public void restart(int nodeId) {
        restartInRack(nodeId, image().node(nodeId).rack());
    }

    public void restartInRack(int nodeId, String rack) {
        ClusterNode next = node(nodeId, image().node(nodeId).epoch() + 1);
        var inRack =
                new ClusterNode(nodeId, next.epoch(), next.directoryId(), rack, next.addresses(), next.formatLevels());
        submit(new RegisterNode(inRack, true)).join().require();
    }

    /** From now on commands wait, so that a test can decide several on one image. */
    public synchronized void holdCommits() {
        holding = true;
    }

    /** Applies the commands that wait, in order, and stops holding. */
    public synchronized void releaseCommits() {
        // Holding meanwhile keeps a command that a listener submits from overtaking the one that it heard of.
        holding = true;
        while (!uncommitted.isEmpty()) {
            uncommitted.remove().run();
        }
        holding = false;
    }

    @Override
    public int localNodeId() {
        return 1;
    }

    @Override
    public ClusterImage image() {
        return feed.image();
    }

    @Override
    public Subscription subscribe(Listener listener) {
        return feed.subscribe(listener);
    }

    @Override
    public synchronized <R> CompletableFuture<R> submit(Command<R> command) {
        var reply = new CompletableFuture<R>();
        uncommitted.add(() -> {
            try {
                Command.Applied<R> applied = storedAndReadBack(command).applyTo(image());
                feed.publish(applied.image());
                reply.complete(applied.reply());
            } catch (RuntimeException e) {
                reply.completeExceptionally(e);
            }
        });
        if (!holding) {
            releaseCommits();
        }
        return reply;
    }

    @SuppressWarnings("unchecked")
    private static <R> Command<R> storedAndReadBack(Command<R> command) {
        try {
            return (Command<R>) CommandFormat.decode(CommandFormat.encode(command));
        } catch (FormatException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<SettingEdit> edits(Map<String, String> settings) {
        return settings.entrySet().stream()
                .map(entry -> SettingEdit.set(entry.getKey(), entry.getValue()))
                .toList();
    }
}
