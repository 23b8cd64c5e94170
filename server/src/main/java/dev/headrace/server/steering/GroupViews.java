package dev.headrace.server.steering;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.GroupControls;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.cluster.controller.TopicAdmin;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.Holder;
import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.coordinator.steer.Twin;
import dev.headrace.protocol.PartitionId;
import dev.headrace.server.groups.Coordinators.Here;
import dev.headrace.server.steering.GroupReplies.Detail;
import dev.headrace.server.steering.GroupReplies.Listing;
import dev.headrace.server.steering.GroupReplies.Partition;
import dev.headrace.server.steering.GroupReplies.Summary;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/** Lists and describes groups of every kind, and those that so far are only a pause, a policy or a setting. */
record GroupViews(Here here, Canvass canvass, Pauses pauses, Executor worker) {
    /** All, or only those that read a topic. */
    CompletableFuture<Listing> list(@Nullable String topic, Rights rights) {
        Set<Uuid> topicIds = Set.of();
        if (topic != null) {
            rights.require(AclOperation.DESCRIBE, ResourceType.TOPIC, topic);
            topicIds = Set.of(
                    TopicAdmin.existingOrView(here.cluster().image(), topic).id());
        }
        return canvass.groups(topicIds).thenApply(found -> {
            ClusterImage image = here.cluster().image();
            var byId = new TreeMap<String, Summary>();
            if (topic == null) {
                image.groups().all().forEach(controls -> byId.put(controls.groupId(), Summary.of(controls, null)));
            }
            found.items()
                    .forEach(group ->
                            byId.put(group.groupId(), Summary.of(image.groups().of(group.groupId()), group)));
            byId.keySet().removeIf(groupId -> !rights.listsGroup(groupId));
            return new Listing(List.copyOf(byId.values()), found.complete());
        });
    }

    /** On the group's coordinator. */
    CompletableFuture<Detail> describe(String groupId, Rights rights) {
        ClusterImage image = here.cluster().image();
        GroupControls controls = image.groups().of(groupId);
        return here.groups()
                .call(groupId, host -> read(host, controls, image))
                .thenApplyAsync(
                        found -> new Detail(
                                found.summary(),
                                GroupReplies.Twin.shown(
                                        Twin.of(groupId, controls.pause(), pauses.held(), image), rights),
                                found.members().stream()
                                        .sorted(Comparator.comparing(GroupReplies.Member::member))
                                        .toList(),
                                found.partitions().stream()
                                        .filter(partition -> rights.onTopic(AclOperation.DESCRIBE, partition.topic()))
                                        .sorted(Comparator.comparing(Partition::topic)
                                                .thenComparingInt(Partition::partition))
                                        .toList()),
                        worker);
    }

    private static Detail read(GroupHost host, GroupControls controls, ClusterImage image) {
        String groupId = controls.groupId();
        Group group = controls.isEmpty() ? host.existing(groupId) : host.find(groupId);
        if (group == null) {
            return new Detail(Summary.of(controls, null), List.of(), List.of(), List.of());
        }
        Map<PartitionId, Holder> holders = group.holders();
        Map<PartitionId, CommittedOffset> offsets = host.offsetsOf(groupId);
        var ids = new HashSet<>(holders.keySet());
        ids.addAll(offsets.keySet());
        var partitions = new ArrayList<Partition>();
        for (PartitionId id : ids) {
            Topic topic = image.topicOrView(id.topicId());
            CommittedOffset offset = offsets.get(id);
            Holder holder = holders.get(id);
            if (topic != null) {
                partitions.add(new Partition(
                        topic.name(),
                        id.index(),
                        offset == null ? null : offset.offset(),
                        holder == null ? null : holder.memberId()));
            }
        }
        var members = new ArrayList<GroupReplies.Member>();
        group.clients()
                .forEach((id, client) -> members.add(new GroupReplies.Member(id, client.clientId(), client.host())));
        return new Detail(Summary.of(controls, Canvass.Listed.of(groupId, group)), List.of(), members, partitions);
    }
}
