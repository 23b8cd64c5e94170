package dev.headrace.server.lag;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.protocol.PartitionId;
import dev.headrace.server.api.Permission;
import dev.headrace.server.groups.Coordinators;
import dev.headrace.server.groups.Coordinators.Here;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Request;
import dev.headrace.server.http.Route;
import dev.headrace.server.http.Serving;
import dev.headrace.server.lag.LagLookup.Position;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/** The route that tells one group's lag, partition by partition. Any thread may call it. */
public record LagApi(Coordinators coordinators, Serving<LagLookup> lookup, Executor worker) {
    /**
     * What is unread after a committed offset. Either figure is null if the leader could not tell.
     *
     * @param ageMs of the oldest unread record, by its timestamp
     */
    public record Partition(
            String topic,
            int partition,
            long committedOffset,
            @Nullable Long records,
            @Nullable Long ageMs) {}

    /** The sum of the partitions' records, and the greatest of their ages. Each is null if one of its parts is. */
    public record OfGroup(@Nullable Long records, @Nullable Long ageMs, List<Partition> partitions) {}

    private record Committed(String topic, Position position) {}

    public Route route() {
        return Route.get(
                        Route.API + "/groups/{group}/lag",
                        Permission.onGroup(AclOperation.DESCRIBE),
                        "What a group has yet to read, in records and in time",
                        coordinators.at(this::answer))
                .giving(OfGroup.class);
    }

    private CompletableFuture<Reply> answer(Request request, Here here) {
        String groupId = request.argument("group");
        return here.groups()
                .call(groupId, host -> {
                    host.existing(groupId);
                    return Map.copyOf(host.offsetsOf(groupId));
                })
                .thenComposeAsync(
                        offsets -> {
                            List<Committed> shown =
                                    shown(groupId, offsets, here.cluster().image(), request.rights());
                            return lookup.get()
                                    .of(shown.stream().map(Committed::position).toList())
                                    .thenApplyAsync(lags -> Reply.json(report(shown, lags)), worker);
                        },
                        worker);
    }

    private static List<Committed> shown(
            String groupId, Map<PartitionId, CommittedOffset> offsets, ClusterImage image, Rights rights) {
        var views = new GroupOwnedViews(image);
        var shown = new ArrayList<Committed>();
        offsets.forEach((partition, committed) -> {
            Topic topic = image.topicOrView(partition.topicId());
            if (topic != null && committed.offset() >= 0 && rights.onTopic(AclOperation.DESCRIBE, topic.name())) {
                shown.add(new Committed(
                        topic.name(), new Position(views.readBy(groupId, partition), committed.offset())));
            }
        });
        shown.sort(Comparator.comparing(Committed::topic)
                .thenComparingInt(each -> each.position().partition().index()));
        return shown;
    }

    private static OfGroup report(List<Committed> shown, Map<Position, Lag> lags) {
        Lag total = Lag.NONE;
        var partitions = new ArrayList<Partition>();
        for (Committed each : shown) {
            Position position = each.position();
            Lag lag = lags.getOrDefault(position, Lag.UNMEASURED);
            total = total.plus(lag);
            partitions.add(new Partition(
                    each.topic(),
                    position.partition().index(),
                    position.offset(),
                    known(lag.records()),
                    known(lag.ageMs())));
        }
        return new OfGroup(known(total.records()), known(total.ageMs()), partitions);
    }

    private static @Nullable Long known(long figure) {
        return figure == Lag.UNKNOWN ? null : figure;
    }
}
