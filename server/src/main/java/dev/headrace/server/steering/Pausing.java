package dev.headrace.server.steering;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.GroupControls;
import dev.headrace.cluster.GroupControls.Pause;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.controller.GroupAdmin;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.steer.Seek;
import dev.headrace.coordinator.steer.Twin;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Text;
import dev.headrace.server.groups.Coordinators.Here;
import dev.headrace.server.http.Problem;
import dev.headrace.server.steering.GroupReplies.Changed;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;

/** Pauses a group, on its coordinator: checks that leaders could tell it from others, commits, and sees them told. */
record Pausing(Here here, Canvass canvass, Pauses pauses) {
    CompletableFuture<Changed> pause(String groupId, Set<String> topics, Auditor by) {
        var asked = new Pause(topics.isEmpty(), topics);
        return here.groups()
                .call(groupId, host -> topicsHeld(host, groupId, asked))
                .thenCompose(topicIds -> checkDistinct(groupId, asked, topicIds))
                .thenCompose(checked -> GroupAdmin.pause(groupId, topics, by))
                .thenCompose(change -> by.isDryRun()
                        ? CompletableFuture.completedFuture(reply(change, true, by))
                        : pauses.told(groupId).thenApply(told -> reply(change, told, by)));
    }

    static Changed reply(GroupAdmin.Change change, boolean confirmed, Auditor by) {
        GroupControls after = change.after();
        return new Changed(
                after.groupId(),
                GroupReplies.Pause.of(after.pause()),
                GroupReplies.Policy.of(after.policy()),
                !after.equals(change.before()),
                confirmed,
                by.isDryRun());
    }

    private static Set<Uuid> topicsHeld(GroupHost host, String groupId, Pause asked) {
        Group group = host.find(groupId);
        Seek.checkConsumers(groupId, group);
        var topicIds = new HashSet<Uuid>();
        for (PartitionId partition :
                group == null ? Set.<PartitionId>of() : group.holders().keySet()) {
            KnownTopic topic = host.cluster().topic(partition.topicId());
            if (topic != null && asked.covers(topic.name())) {
                topicIds.add(topic.id());
            }
        }
        return topicIds;
    }

    /** A coordinator that does not answer is no reason to refuse: a twin is never paused, and is reported later. */
    private CompletableFuture<Void> checkDistinct(String groupId, Pause asked, Set<Uuid> topicIds) {
        if (topicIds.isEmpty()) {
            return CompletableFuture.allOf();
        }
        return canvass.held(topicIds).thenAccept(found -> {
            ClusterImage image = here.cluster().image();
            List<Twin> twins = Twin.of(groupId, asked, found.items(), image);
            if (!twins.isEmpty()) {
                Twin twin = twins.get(0);
                throw new Problem(
                                HttpResponseStatus.CONFLICT,
                                "INDISTINGUISHABLE_GROUPS",
                                "Group " + Text.quote(groupId) + " cannot be paused, because group "
                                        + Text.quote(twin.groupId()) + " reads the same partitions of "
                                        + Text.quote(twin.topic()) + " with the same principal, host and client id ("
                                        + Text.quote(twin.client().clientId())
                                        + "), and a fetch names no group. Give the two groups distinct client ids.")
                        .with("indistinguishableFrom", GroupReplies.Twin.shown(twins));
            }
        });
    }
}
