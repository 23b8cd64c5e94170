package dev.headrace.cli.group;

import static dev.headrace.cli.remote.Connection.await;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.remote.Refused;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.protocol.Text;
import dev.headrace.server.flow.FlowReplies.OfGroup;
import dev.headrace.server.steering.GroupReplies.Detail;
import dev.headrace.server.steering.GroupReplies.Listing;
import dev.headrace.server.steering.GroupReplies.Summary;
import dev.headrace.server.steering.GroupReplies.Twin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Asks the cluster about groups. */
final class Groups implements AutoCloseable {
    private static final Duration RETRY = Duration.ofMillis(100);

    /** A group without its lag. */
    record Group(String name, List<MemberDescription> members, Map<TopicPartition, Long> committed) {}

    private final Connection connection;
    private final RecordAges ages;
    private final ViewTails tails;

    Groups(Connection connection) {
        this.connection = connection;
        this.ages = new RecordAges(connection);
        this.tails = new ViewTails(connection);
    }

    Group get(String name) {
        return find(name).orElseThrow(() -> missing(name));
    }

    /** Of all groups, by name. */
    List<Summary> summaries() {
        return patiently(() -> {
            Listing listing = connection.api().get("/groups", Listing.class).value();
            return listing.complete() ? listing.groups() : null;
        });
    }

    GroupReport describe(String name) {
        if (name.isEmpty()) {
            // Old clients commit under the empty id, which a path cannot hold.
            return report(
                    summaries().stream()
                            .filter(summary -> summary.group().isEmpty())
                            .findAny()
                            .orElseThrow(() -> missing(name)),
                    List.of());
        }
        Detail detail = askCoordinator(name, "", Detail.class);
        return report(detail.summary(), detail.indistinguishableFrom(), askCoordinator(name, "/flow", OfGroup.class));
    }

    private <T> T askCoordinator(String name, String path, Class<T> type) {
        return patiently(() -> {
            try {
                return connection
                        .api()
                        .get("/groups/" + HttpApi.encode(name) + path, type)
                        .value();
            } catch (Refused e) {
                if (e.code().contains("COORDINATOR")) {
                    return null;
                }
                throw e.code().equals(Errors.GROUP_ID_NOT_FOUND.name()) ? missing(name) : e;
            }
        });
    }

    /** Asks until there is an answer, as Kafka's clients do while a coordinator moves. */
    private <T> T patiently(Supplier<@Nullable T> ask) {
        long startNanos = System.nanoTime();
        T answer = ask.get();
        while (answer == null) {
            if (System.nanoTime() - startNanos > connection.timeout().toNanos()) {
                throw Failure.of("A group coordinator does not answer. See 'headrace cluster status'.");
            }
            LockSupport.parkNanos(RETRY.toNanos());
            answer = ask.get();
        }
        return answer;
    }

    private static Failure missing(String name) {
        return Failure.of("There is no group " + Text.quote(name) + ". See 'headrace group list'.");
    }

    private Optional<Group> find(String name) {
        try {
            return describeConsumers(name);
        } catch (GroupIdNotFoundException e) {
            return Optional.empty();
        } catch (KafkaException e) {
            if (!(e.getCause() instanceof IllegalArgumentException)) {
                throw e;
            }
            // That is how the client refuses a group of another protocol, such as Kafka Connect's.
            var group = await(connection
                            .admin()
                            .describeClassicGroups(List.of(name))
                            .all())
                    .values()
                    .iterator()
                    .next();
            return Optional.of(new Group(name, List.copyOf(group.members()), committed(name)));
        }
    }

    private Optional<Group> describeConsumers(String name) {
        var group = await(
                        connection.admin().describeConsumerGroups(List.of(name)).all())
                .values()
                .iterator()
                .next();
        return group.groupState() == GroupState.DEAD
                ? Optional.empty()
                : Optional.of(new Group(name, List.copyOf(group.members()), committed(name)));
    }

    private Map<TopicPartition, Long> committed(String name) {
        var committed = new HashMap<TopicPartition, Long>();
        await(connection.admin().listConsumerGroupOffsets(name).partitionsToOffsetAndMetadata())
                .forEach((partition, offset) -> {
                    if (offset != null) {
                        committed.put(partition, offset.offset());
                    }
                });
        return committed;
    }

    GroupReport report(Summary summary, List<Twin> twins) {
        return report(summary, twins, null);
    }

    private GroupReport report(Summary summary, List<Twin> twins, @Nullable OfGroup flow) {
        Group group = find(summary.group()).orElseGet(() -> new Group(summary.group(), List.of(), Map.of()));
        var holders = new HashMap<TopicPartition, String>();
        var members = new ArrayList<GroupReport.Member>();
        for (MemberDescription member : group.members()) {
            var held = member.assignment().topicPartitions();
            held.forEach(partition -> holders.put(partition, member.consumerId()));
            members.add(new GroupReport.Member(
                    member.consumerId(),
                    member.groupInstanceId().orElse(null),
                    member.clientId(),
                    member.host(),
                    held.size()));
        }
        members.sort(Comparator.comparing(GroupReport.Member::member));
        List<GroupReport.Partition> partitions = partitions(group.name(), group.committed(), holders);
        return new GroupReport(
                group.name(),
                summary.kind(),
                summary.state(),
                summary.pause(),
                summary.policy(),
                summary.settings(),
                twins,
                flow,
                total(partitions, GroupReport.Partition::lagRecords, Long::sum),
                total(partitions, GroupReport.Partition::lagSeconds, Math::max),
                members,
                partitions);
    }

    private List<GroupReport.Partition> partitions(
            String group, Map<TopicPartition, Long> committed, Map<TopicPartition, String> holders) {
        var all =
                new TreeSet<>(Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition));
        all.addAll(committed.keySet());
        all.addAll(holders.keySet());
        Map<TopicPartition, Long> starts = connection.offsets(all, OffsetSpec.earliest());
        Map<TopicPartition, Long> ends = connection.offsets(starts.keySet(), OffsetSpec.latest());

        var unread = new HashMap<TopicPartition, RecordAges.Range>();
        var unreadOfViews = new HashMap<TopicPartition, RecordAges.Range>();
        var views = new HashMap<TopicPartition, TopicPartition>();
        committed.forEach((partition, offset) -> {
            Long start = starts.get(partition);
            Long end = ends.get(partition);
            if (start != null && end != null) {
                // What retention has removed can no longer be read, so it is not lag.
                var range = new RecordAges.Range(Math.min(Math.max(offset, start), end), end);
                TopicPartition view = tails.viewOf(group, partition);
                if (view == null) {
                    unread.put(partition, range);
                } else {
                    views.put(partition, view);
                    unreadOfViews.put(view, range);
                }
            }
        });
        unread.putAll(tails.trim(unreadOfViews));
        Map<TopicPartition, Long> seconds = ages.ofFirstRecordsInSeconds(unread);

        var partitions = new ArrayList<GroupReport.Partition>();
        for (TopicPartition partition : all) {
            TopicPartition read = views.getOrDefault(partition, partition);
            RecordAges.Range range = unread.get(read);
            partitions.add(new GroupReport.Partition(
                    partition.topic(),
                    partition.partition(),
                    committed.get(partition),
                    ends.get(partition),
                    range == null ? null : range.endOffset() - range.startOffset(),
                    seconds.get(read),
                    holders.get(partition)));
        }
        return partitions;
    }

    /** Unknown if any part is: a total that left one out would look healthier than it is. */
    private static @Nullable Long total(
            List<GroupReport.Partition> partitions,
            Function<GroupReport.Partition, @Nullable Long> part,
            LongBinaryOperator combine) {
        Long total = null;
        for (GroupReport.Partition partition : partitions) {
            if (partition.committedOffset() == null) {
                continue;
            }
            Long value = part.apply(partition);
            if (value == null) {
                return null;
            }
            total = combine.applyAsLong(Objects.requireNonNullElse(total, 0L), value);
        }
        return total;
    }

    @Override
    public void close() {
        tails.close();
        ages.close();
    }
}
