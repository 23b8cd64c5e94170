package dev.headrace.coordinator.markers;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.records.Marker;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets the markers of one state machine written, trying for as long as that lives. Each try goes to whoever leads the
 * partition by then. The coordinator's thread owns it.
 */
public final class Courier {
    /** A topic that stays absent this long is gone, though the image has no memory of its deletion. */
    public static final long ABSENCE_MS = 60_000;

    private static final long FIRST_PAUSE_MS = 5;
    private static final long LONGEST_PAUSE_MS = 500;
    private static final long COMPLAIN_EVERY_MS = 30_000;
    private static final Logger LOG = LoggerFactory.getLogger(Courier.class);

    private final int origin;
    private final Effects<?> effects;
    private final MarkerPost post;
    private final Supplier<ClusterImage> images;
    private long quietUntilMs = Long.MIN_VALUE;

    /** @param origin the index of the state machine's partition */
    public Courier(int origin, Effects<?> effects, MarkerPost post, Supplier<ClusterImage> images) {
        this.origin = origin;
        this.effects = effects;
        this.post = post;
        this.images = images;
    }

    /** Runs the action, as a decision, once each partition that still exists has the marker. */
    public void deliver(Marker marker, Collection<PartitionId> partitions, Runnable onDelivered) {
        new Errand(marker, onDelivered).tryAll(partitions, false);
    }

    private final class Errand {
        private final Marker marker;
        private final Runnable onDelivered;
        private final long startedAtMs = effects.monotonicMs();
        private long pauseMs = FIRST_PAUSE_MS;

        Errand(Marker marker, Runnable onDelivered) {
            this.marker = marker;
            this.onDelivered = onDelivered;
        }

        void tryAll(Collection<PartitionId> partitions, boolean repeat) {
            ClusterImage image = images.get();
            var tries = new LinkedHashMap<PartitionId, CompletableFuture<Errors>>();
            partitions.forEach(partition -> tries.put(partition, tryOne(partition, image, repeat)));
            var unused = CompletableFuture.allOf(tries.values().toArray(CompletableFuture<?>[]::new))
                    .thenRun(() -> effects.post(() -> review(tries)));
        }

        private CompletableFuture<Errors> tryOne(PartitionId id, ClusterImage image, boolean repeat) {
            PartitionState partition = image.partition(id);
            if (partition == null) {
                // The node that added it may have had newer metadata than this one has.
                boolean gone = image.wasDeleted(id.topicId()) || effects.monotonicMs() - startedAtMs >= ABSENCE_MS;
                return CompletableFuture.completedFuture(gone ? Errors.NONE : Errors.UNKNOWN_TOPIC_ID);
            }
            if (partition.leader() == PartitionState.NO_LEADER) {
                return CompletableFuture.completedFuture(Errors.LEADER_NOT_AVAILABLE);
            }
            return post.send(
                    partition.leader(), new Delivery.Item(origin, marker, id, partition.leaderEpoch()), repeat);
        }

        private void review(Map<PartitionId, CompletableFuture<Errors>> tries) {
            List<Map.Entry<PartitionId, CompletableFuture<Errors>>> failed = tries.entrySet().stream()
                    .filter(tried -> !isSettled(tried.getValue().join()))
                    .toList();
            if (failed.isEmpty()) {
                onDelivered.run();
                return;
            }
            complain(failed.get(0).getKey(), failed.get(0).getValue().join());
            List<PartitionId> left = failed.stream().map(Map.Entry::getKey).toList();
            effects.alarm(() -> tryAll(left, true)).ringIn(pauseMs);
            pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
        }

        /** A partition that knows a later epoch of the producer has nothing open from this one. */
        private static boolean isSettled(Errors outcome) {
            return outcome == Errors.NONE || outcome == Errors.INVALID_PRODUCER_EPOCH;
        }

        private void complain(PartitionId partition, Errors error) {
            long nowMs = effects.monotonicMs();
            if (nowMs - startedAtMs >= COMPLAIN_EVERY_MS && nowMs >= quietUntilMs) {
                quietUntilMs = nowMs + COMPLAIN_EVERY_MS;
                Topic topic = images.get().topic(partition.topicId());
                LOG.warn(
                        "The transaction of producer {} has waited {} s for {} to take its marker ({}). It completes"
                                + " once that partition has a leader and enough replicas in sync",
                        marker.producerId(),
                        (nowMs - startedAtMs) / 1000,
                        topic == null ? partition : topic.name() + "-" + partition.index(),
                        error.name());
            }
        }
    }
}
