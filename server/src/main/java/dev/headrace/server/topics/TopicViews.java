package dev.headrace.server.topics;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.cluster.controller.TopicAdmin;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.cluster.settings.TopicSettings;
import dev.headrace.cluster.settings.ViewSettings;
import dev.headrace.coordinator.claimed.LogBounds;
import dev.headrace.protocol.PartitionId;
import dev.headrace.server.groups.Coordinators.Here;
import dev.headrace.server.usage.UsageLookup;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/** Lists and describes topics and views, with their sizes and offsets. Replies are put together on the worker. */
public record TopicViews(Here here, UsageLookup usage, Executor worker) {
    private record Copy(int nodeId, int partition) {}

    CompletableFuture<TopicCalls.Listing> list(Rights rights) {
        ClusterImage image = here.cluster().image();
        return (seesSizes(rights) ? usage.ofLeaders() : completedFuture(List.<UsageLookup.Size>of()))
                .thenApplyAsync(
                        sizes -> {
                            var bytes = new HashMap<PartitionId, Long>();
                            sizes.forEach(size -> bytes.put(size.partition(), size.bytes()));
                            Stream<Topic> views =
                                    image.views().all().stream().map(view -> view.over(image.sourceOf(view)));
                            return new TopicCalls.Listing(Stream.concat(image.topics().stream(), views)
                                    .filter(topic -> rights.onTopic(AclOperation.DESCRIBE, topic.name()))
                                    .sorted(Comparator.comparing(Topic::name))
                                    .map(topic -> summary(topic, image, index -> bytes.get(topic.partitionId(index))))
                                    .toList());
                        },
                        worker);
    }

    CompletableFuture<TopicCalls.Detail> describe(String name, Rights rights) {
        ClusterImage image = here.cluster().image();
        Topic topic = TopicAdmin.existingOrView(image, name);
        List<PartitionId> ids = IntStream.range(0, topic.partitions().size())
                .mapToObj(topic::partitionId)
                .toList();
        List<String> views = image.views().of(topic.id()).stream()
                .map(View::name)
                .filter(view -> rights.onTopic(AclOperation.DESCRIBE, view))
                .toList();
        return (seesSizes(rights) ? usage.ofTopic(topic.id()) : completedFuture(List.<UsageLookup.Size>of()))
                .thenCombineAsync(
                        here.bounds().of(ids),
                        (sizes, bounds) -> {
                            var bytes = new HashMap<Copy, Long>();
                            sizes.forEach(size -> bytes.put(
                                    new Copy(size.nodeId(), size.partition().index()), size.bytes()));
                            return new TopicCalls.Detail(
                                    summary(
                                            topic,
                                            image,
                                            index -> bytes.get(new Copy(
                                                    topic.partitions()
                                                            .get(index)
                                                            .leader(),
                                                    index))),
                                    views,
                                    ids.stream()
                                            .map(id -> partition(topic, id.index(), bounds.get(id), bytes))
                                            .toList());
                        },
                        worker);
    }

    TopicCalls.SettingsInForce settings(String name) {
        ClusterImage image = here.cluster().image();
        View view = image.views().find(name);
        Settings values =
                view != null ? ViewSettings.of(view, image) : image.settingsOf(TopicAdmin.existing(image, name));
        return new TopicCalls.SettingsInForce((view != null ? ViewSettings.CATALOGUE : TopicSettings.CATALOGUE)
                .all().stream()
                        .map(setting -> new TopicCalls.SettingInForce(
                                setting.name(),
                                values.text(setting),
                                values.source(setting).name().toLowerCase(Locale.ROOT),
                                setting.allowed(),
                                setting.explanation()))
                        .toList());
    }

    /** As for DescribeLogDirs. */
    private static boolean seesSizes(Rights rights) {
        return rights.onCluster(AclOperation.DESCRIBE);
    }

    private static TopicCalls.Summary summary(
            Topic topic, ClusterImage image, IntFunction<@Nullable Long> leaderBytes) {
        int leaderless = 0;
        int underReplicated = 0;
        Long total = 0L;
        for (int index = 0; index < topic.partitions().size(); index++) {
            PartitionState state = topic.partitions().get(index);
            if (!state.hasLeader()) {
                leaderless++;
            } else if (state.inSync().size() < state.establishedReplicas().size()) {
                underReplicated++;
            }
            Long bytes = leaderBytes.apply(index);
            total = total == null || bytes == null ? null : Long.valueOf(total + bytes);
        }
        View view = image.views().find(topic.id());
        return new TopicCalls.Summary(
                topic.name(),
                topic.id().toString(),
                topic.internal(),
                view == null ? null : image.sourceOf(view).name(),
                topic.partitions().size(),
                topic.replicationFactor(),
                topic.elastic(),
                leaderless,
                underReplicated,
                total);
    }

    private static TopicCalls.Partition partition(
            Topic topic, int index, @Nullable LogBounds bounds, Map<Copy, Long> bytes) {
        PartitionState state = topic.partitions().get(index);
        return new TopicCalls.Partition(
                index,
                state.hasLeader() ? state.leader() : null,
                state.minInSync(),
                bounds == null ? null : bounds.startOffset(),
                bounds == null ? null : bounds.endOffset(),
                state.replicas().stream()
                        .map(node -> new TopicCalls.Replica(
                                node, state.inSync().contains(node), bytes.get(new Copy(node, index))))
                        .toList());
    }
}
