package dev.headrace.coordinator.steer;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.GroupControls;
import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Scheduler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the coordinators have told this node, by which a partition's leader knows whose Fetch it has. The scheduler's
 * thread owns it, but any may ask what it knows.
 */
public final class HolderMap {
    /**
     * A member that has lost a partition, as by a seek, fetches it until it hears of that. So the former holders of a
     * paused group count for this long, which is more than clients' default session timeouts.
     */
    public static final long LINGER_MS = 60_000;

    /** Past it, the oldest are forgotten early. */
    static final int MAX_FORMER_SEATS = 200_000;

    /** How long a node that starts keeps records back for want of word from a paused group's coordinator. */
    public static final long MAX_START_WAIT_MS = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(HolderMap.class);

    private record Seat(PartitionId partition, ClientIdentity client) {}

    private record Former(Seat seat, String groupId) {}

    /** The groups that have, and that lately had, one client on one partition. */
    private record Sitters(List<String> current, List<String> former) {}

    /** Never changed once published. The unheard are paused groups of which nothing at all is known yet. */
    private record View(Map<Uuid, Map<Seat, Sitters>> byTopic, List<Held> held, List<String> unheard) {}

    private final Scheduler thread;
    private final Supplier<ClusterImage> images;
    private final Runnable onChange;
    private final Map<Integer, Announcement> announcements = new HashMap<>();
    private final Map<Former, Long> formerUntilMs = new LinkedHashMap<>();
    private List<String> unheard;
    private Scheduler.@Nullable Timer expiry;
    private volatile View view;

    /** The last argument is run on the thread, after each change. */
    public HolderMap(Scheduler thread, Supplier<ClusterImage> images, Runnable onChange) {
        this.thread = thread;
        this.images = images;
        this.onChange = onChange;
        this.unheard = images.get().groups().paused().stream()
                .map(GroupControls::groupId)
                .toList();
        this.view = new View(Map.of(), List.of(), unheard);
    }

    /** Starts the clock of {@link #MAX_START_WAIT_MS}. */
    public void start() {
        if (!unheard.isEmpty()) {
            thread.schedule(MAX_START_WAIT_MS, this::stopWaiting);
        }
    }

    /** False if {@link #withholds} is false for every reader, which is all that a topic without a pause pays for. */
    public boolean mayWithhold(PartitionId partition) {
        View now = view;
        return !now.unheard().isEmpty() || now.byTopic().containsKey(partition.topicId());
    }

    /** Whether the reader is to get no records of the partition. Where it may be either of two groups, both must be paused. */
    public boolean withholds(PartitionId partition, String topic, ClientIdentity reader) {
        View now = view;
        if (!now.unheard().isEmpty() && now.unheard().stream().anyMatch(groupId -> isPaused(groupId, topic))) {
            return true;
        }
        Map<Seat, Sitters> seats = now.byTopic().get(partition.topicId());
        Sitters sitters = seats == null ? null : seats.get(new Seat(partition, reader));
        if (sitters == null) {
            return false;
        }
        return sitters.current().isEmpty()
                ? sitters.former().stream().anyMatch(groupId -> isPaused(groupId, topic))
                : sitters.current().stream().allMatch(groupId -> isPaused(groupId, topic));
    }

    /** By all groups, of the watched topics. */
    public List<Held> held() {
        return view.held();
    }

    /** The groups that hold the partition under this identity, if its topic is watched. */
    public List<String> groupsOf(PartitionId partition, ClientIdentity reader) {
        Map<Seat, Sitters> seats = view.byTopic().get(partition.topicId());
        Sitters sitters = seats == null ? null : seats.get(new Seat(partition, reader));
        return sitters == null ? List.of() : Collections.unmodifiableList(sitters.current());
    }

    /** The topics whose holders leaders need to know: see {@link Watched}. */
    public Set<Uuid> watchedTopics(ClusterImage image) {
        Set<Uuid> topicIds = Watched.namedTopics(image);
        for (Held held : held()) {
            if (Watched.wholly(held.groupId(), image)) {
                held.partitions().forEach(partition -> topicIds.add(partition.topicId()));
            }
        }
        return topicIds;
    }

    /** One that is no newer than what is known, as from a deposed coordinator, is passed over. */
    public void accept(Announcement announcement) {
        Announcement before = announcements.get(announcement.partition());
        if (before != null && !announcement.isNewerThan(before)) {
            return;
        }
        announcements.put(announcement.partition(), announcement);
        if (before != null) {
            rememberFormer(before, announcement);
        }
        Topic offsets = images.get().topic(Topic.OFFSETS);
        if (offsets != null) {
            int count = offsets.partitions().size();
            unheard = unheard.stream()
                    .filter(groupId -> GroupCoordinator.partitionFor(groupId, count) != announcement.partition())
                    .toList();
        }
        publish();
    }

    private boolean isPaused(String groupId, String topic) {
        return images.get().groups().of(groupId).pause().covers(topic);
    }

    private void rememberFormer(Announcement before, Announcement after) {
        long untilMs = thread.monotonicMs() + LINGER_MS;
        var kept = new HashSet<>(after.held());
        for (Held held : before.held()) {
            if (!kept.contains(held) && images.get().groups().isPaused(held.groupId())) {
                for (PartitionId partition : held.partitions()) {
                    var former = new Former(new Seat(partition, held.client()), held.groupId());
                    // Removed first, so that the map stays in the order of expiry.
                    formerUntilMs.remove(former);
                    formerUntilMs.put(former, untilMs);
                }
            }
        }
    }

    private void forgetExpired() {
        long nowMs = thread.monotonicMs();
        var oldestFirst = formerUntilMs.values().iterator();
        while (oldestFirst.hasNext()) {
            long untilMs = oldestFirst.next();
            if (untilMs > nowMs && formerUntilMs.size() <= MAX_FORMER_SEATS) {
                if (expiry == null) {
                    expiry = thread.schedule(untilMs - nowMs, () -> {
                        expiry = null;
                        publish();
                    });
                }
                return;
            }
            oldestFirst.remove();
        }
    }

    private void stopWaiting() {
        unheard = unheard.stream().filter(images.get().groups()::isPaused).toList();
        if (!unheard.isEmpty()) {
            LOG.warn(
                    "The coordinators of {} paused groups have not said who their members are; until they do, this"
                            + " node serves those members too",
                    unheard.size());
        }
        unheard = List.of();
        publish();
    }

    private void publish() {
        forgetExpired();
        List<Held> all = announcements.values().stream()
                .flatMap(announcement -> announcement.held().stream())
                .toList();
        var byTopic = new HashMap<Uuid, Map<Seat, Sitters>>();
        for (Held held : all) {
            for (PartitionId partition : held.partitions()) {
                sitters(byTopic, new Seat(partition, held.client())).current().add(held.groupId());
            }
        }
        formerUntilMs
                .keySet()
                .forEach(former -> sitters(byTopic, former.seat()).former().add(former.groupId()));
        view = new View(byTopic, all, unheard);
        onChange.run();
    }

    private static Sitters sitters(Map<Uuid, Map<Seat, Sitters>> byTopic, Seat seat) {
        return byTopic.computeIfAbsent(seat.partition().topicId(), id -> new HashMap<>())
                .computeIfAbsent(seat, unused -> new Sitters(new ArrayList<>(1), new ArrayList<>(0)));
    }
}
