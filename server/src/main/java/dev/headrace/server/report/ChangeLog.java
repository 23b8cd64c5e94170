package dev.headrace.server.report;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.TopicChange;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs changes of controller, liveness, leader and in-sync set. Every node does, so any one log tells the story. */
final class ChangeLog implements Cluster.Listener {
    /** A command that changes more partitions than this gets one line for all of them. */
    static final int MAX_LINES = 5;

    private static final Logger LOG = LoggerFactory.getLogger(ChangeLog.class);

    private final AtomicLong announcedTerm = new AtomicLong(-1);

    private record Change(String topic, int index, PartitionState before, PartitionState after) {
        boolean ofLeader() {
            return before.leader() != after.leader();
        }

        boolean ofInSync() {
            return !before.inSync().equals(after.inSync());
        }

        String describe() {
            String leader = (ofLeader() ? leaderOf(before) + " -> " : "") + leaderOf(after);
            String inSync = (ofInSync() ? before.inSync() + " -> " : "") + after.inSync();
            return topic + "-" + index + ": leader " + leader + " in epoch " + after.leaderEpoch() + ", in sync "
                    + inSync + (isBelowMinimum() ? ", below the minimum of " + after.minInSync() : "");
        }

        boolean isBelowMinimum() {
            return after.inSync().size() < after.minInSync();
        }

        private static String leaderOf(PartitionState state) {
            return state.hasLeader() ? Integer.toString(state.leader()) : "none";
        }
    }

    /** Any thread may call this. */
    void controllerIs(MetadataLog.Leadership leadership) {
        if (leadership.leaderId() != MetadataLog.Leadership.UNKNOWN
                && announcedTerm.getAndAccumulate(leadership.term(), Math::max) < leadership.term()) {
            LOG.info("Node {} is the controller in term {}", leadership.leaderId(), leadership.term());
        }
    }

    @Override
    public void changed(ClusterImage before, ClusterImage after) {
        if (before.isFormed() && LOG.isInfoEnabled()) {
            lines(before, after).forEach(LOG::info);
        }
    }

    static List<String> lines(ClusterImage before, ClusterImage after) {
        List<String> lines = new ArrayList<>();
        for (ClusterNode node : after.nodes()) {
            ClusterNode was = before.node(node.id());
            if (was == null) {
                lines.add("Node " + node.id() + " has joined, at "
                        + Text.escape(node.addresses().peer().toString()));
            } else if (was.incarnation() != node.incarnation()) {
                lines.add("Node " + node.id() + " has started");
            } else if (was.liveness() != node.liveness()) {
                lines.add("Node " + node.id() + " is now "
                        + node.liveness().name().toLowerCase(Locale.ROOT));
            }
        }
        List<Change> changes = changes(before, after);
        if (changes.size() > MAX_LINES) {
            lines.add(summary(changes));
        } else {
            changes.forEach(change -> lines.add("Partition " + change.describe()));
        }
        return lines;
    }

    private static List<Change> changes(ClusterImage before, ClusterImage after) {
        List<Change> changes = new ArrayList<>();
        for (TopicChange topic : after.topicChangesSince(before)) {
            Topic was = topic.before();
            Topic is = topic.after();
            if (was == null || is == null) {
                continue;
            }
            for (int index = 0;
                    index < Math.min(was.partitions().size(), is.partitions().size());
                    index++) {
                var change = new Change(
                        is.name(),
                        index,
                        was.partitions().get(index),
                        is.partitions().get(index));
                if (change.ofLeader() || change.ofInSync()) {
                    changes.add(change);
                }
            }
        }
        return changes;
    }

    private static String summary(List<Change> changes) {
        return changes.size() + " partitions changed, "
                + changes.stream().filter(Change::ofLeader).count() + " in leader and "
                + changes.stream().filter(Change::ofInSync).count() + " in in-sync set; "
                + changes.stream().filter(change -> !change.after().hasLeader()).count() + " are leaderless and "
                + changes.stream().filter(Change::isBelowMinimum).count() + " below their minimum. The first is "
                + changes.get(0).describe();
    }
}
