package dev.headrace.server.transactions;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.controller.ProducerIds;
import dev.headrace.cluster.settings.TransactionSettings;
import dev.headrace.coordinator.markers.MarkerReceiver;
import dev.headrace.coordinator.transaction.Enroller;
import dev.headrace.coordinator.transaction.TransactionCoordinator;
import dev.headrace.protocol.Scheduler;
import dev.headrace.replication.Replicas;
import dev.headrace.server.calls.NodeCalls;
import dev.headrace.server.calls.Procedure;
import dev.headrace.server.groups.Groups;
import dev.headrace.server.groups.LedPartitions;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Makes this node the coordinator of the transactions in the state partitions that it leads. Subscribe it to the cluster
 * after {@link Replicas}. Its monitor guards its state.
 */
public final class Transactions implements Cluster.Listener {
    private static final int HEAP_DIVISOR = 8;

    private final ProducerIds producerIds;
    private final TransactionCoordinator coordinator;
    private final Enroller enroller;
    private final LedPartitions led;
    private @Nullable Topic topic;

    /**
     * From now on this node also answers others' calls about transactions.
     *
     * @param scheduler the coordinator's thread
     * @param readers where loading may block on the disk
     */
    public Transactions(
            Cluster cluster, Replicas replicas, Groups groups, NodeCalls calls, Scheduler scheduler, Executor readers) {
        var receiver = new MarkerReceiver(scheduler, new LocalMarkers(replicas, groups, scheduler));
        var markers = new MarkerCalls(cluster, calls, receiver);
        producerIds = new ProducerIds(cluster);
        coordinator = new TransactionCoordinator(scheduler, cluster::image, producerIds::next, markers);
        coordinator.memory().limitTo(Runtime.getRuntime().maxMemory() / HEAP_DIVISOR);
        var enrolments = new EnrolmentCalls(cluster, calls, coordinator::enrol);
        enroller = enrolments;
        led = new LedPartitions(replicas, readers, coordinator::lead, coordinator::resign);
        calls.serve(Procedure.WRITE_MARKERS, markers::answer);
        calls.serve(Procedure.ENROL, enrolments::answer);
    }

    /** The node that leads the id's partition of the state topic, if any does. */
    public static @Nullable ClusterNode coordinatorOf(String transactionalId, ClusterImage image) {
        Topic states = image.topic(Topic.TRANSACTIONS);
        if (states == null) {
            return null;
        }
        int index = TransactionCoordinator.partitionFor(transactionalId, image);
        return image.node(states.partitions().get(index).leader());
    }

    public TransactionCoordinator coordinator() {
        return coordinator;
    }

    public Enroller enroller() {
        return enroller;
    }

    public ProducerIds producerIds() {
        return producerIds;
    }

    @Override
    public synchronized void changed(ClusterImage before, ClusterImage after) {
        topic = after.topic(Topic.TRANSACTIONS);
        followLeaders();
        if (topic != null && !idExpirationMs(before).equals(idExpirationMs(after))) {
            coordinator.settingsChanged();
        }
    }

    private static Integer idExpirationMs(ClusterImage image) {
        return image.settings().get(TransactionSettings.ID_EXPIRATION_MS);
    }

    /** Also for {@link Replicas#onLateLeader}. */
    public synchronized void followLeaders() {
        led.follow(topic);
    }
}
