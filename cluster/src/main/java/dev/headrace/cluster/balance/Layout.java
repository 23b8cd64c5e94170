package dev.headrace.cluster.balance;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The planner's working copy of the cluster, as it will be once the moves under way are done. */
final class Layout {
    private final Settings settings;
    private final Map<Integer, Site> sitesById = new LinkedHashMap<>();
    private final List<Site> open;
    private final List<Site> staying;
    private final List<Row> rows;
    private final List<Row> moving = new ArrayList<>();
    private final int meanReplicas;

    Layout(Situation situation) {
        ClusterImage image = situation.image();
        settings = image.settings();
        int headroomPercent = settings.get(ClusterSettings.BALANCE_DISK_HEADROOM_PERCENT);
        image.nodes().forEach(node -> sitesById.put(node.id(), new Site(node, situation, headroomPercent)));
        open = sitesById.values().stream().filter(site -> site.open).toList();
        staying = sitesById.values().stream().filter(Site::stays).toList();
        rows = new ArrayList<>(image.partitionCount());
        for (Topic topic : image.topics()) {
            var topicRows = new TopicRows(topic, image.settingsOf(topic));
            for (int index = 0; index < topic.partitions().size(); index++) {
                addRow(topicRows, index, situation);
            }
        }
        meanReplicas =
                sitesById.values().stream().mapToInt(site -> site.replicas).sum() / Math.max(1, staying.size());
    }

    private void addRow(TopicRows topic, int index, Situation situation) {
        PartitionId id = topic.topic.partitionId(index);
        PartitionState state = topic.topic.partitions().get(index);
        List<Site> sites = new ArrayList<>(state.intendedReplicas().size());
        for (int nodeId : state.intendedReplicas()) {
            Site site = site(nodeId);
            if (site != null) {
                sites.add(site);
            }
        }
        if (sites.isEmpty()) {
            // All its nodes were forgotten, so there is nothing to copy.
            return;
        }
        var row = new Row(topic, index, sites, situation.sizeOf(id, state));
        topic.rows.add(row);
        rows.add(row);
        if (state.assignment().isMoving()) {
            moving.add(row);
            for (Site site : sites) {
                if (row.isAdding(site)) {
                    site.roomBytes -= Math.max(
                            0, row.sizeBytes - situation.loadOf(site.id).bytesOf(id));
                }
            }
        }
    }

    Settings settings() {
        return settings;
    }

    @Nullable
    Site site(int nodeId) {
        return sitesById.get(nodeId);
    }

    /** See {@link Site#open}. */
    List<Site> open() {
        return open;
    }

    /** See {@link Site#stays}. */
    List<Site> staying() {
        return staying;
    }

    List<Row> rows() {
        return rows;
    }

    /** The partitions with a move under way. */
    List<Row> moving() {
        return moving;
    }

    /** The best site for a further replica, or for one in place of {@code from}; null if there is none. */
    @Nullable
    Site destination(Row row, @Nullable Site from) {
        boolean only = from != null && row.sites().size() == 1;
        Comparator<Site> bestFirst = Comparator.comparingInt((Site site) -> row.inRack(site.rack, from))
                .thenComparing(site -> !row.hasCopyOn(site))
                // An only replica brings its leadership, so it goes where there are fewest such and it will not
                // overflow.
                .thenComparingInt(site -> only && site.replicas + 1 <= meanReplicas ? site.alone : Integer.MAX_VALUE)
                .thenComparingInt(site -> site.replicas)
                .thenComparingInt(row.topic::replicasOn)
                .thenComparingLong(site -> site.bytes);
        Site best = null;
        for (Site site : open) {
            if (row.topic.pin.allows(site.rack)
                    && row.fitsOn(site)
                    && (best == null || bestFirst.compare(site, best) < 0)) {
                best = site;
            }
        }
        return best;
    }

    /** Why {@link #destination} found none. */
    Obstacle.Cause whyNoDestination(Row row) {
        Obstacle.Cause cause = Obstacle.Cause.TOO_FEW_NODES;
        for (Site site : open) {
            if (!row.sites().contains(site)) {
                if (row.topic.pin.allows(site.rack)) {
                    return Obstacle.Cause.NO_ROOM;
                }
                cause = Obstacle.Cause.PINNED;
            }
        }
        return cause;
    }
}
