package dev.headrace.server.api.admin;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.cluster.controller.TopicNames;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.AuthorizedOperations;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData.Cursor;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData.TopicRequest;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.DescribeTopicPartitionsResponsePartition;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.DescribeTopicPartitionsResponseTopic;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** DescribeTopicPartitions: topics in the order of their names, a page of partitions at a time (KIP-966). */
final class DescribeTopicPartitionsHandler
        implements Handler<DescribeTopicPartitionsRequestData, DescribeTopicPartitionsResponseData> {
    private static final Api<DescribeTopicPartitionsRequestData> API = Api.of(
                    ApiKeys.DESCRIBE_TOPIC_PARTITIONS,
                    DescribeTopicPartitionsRequestData.class,
                    0,
                    0,
                    Permission.onTopic(AclOperation.DESCRIBE))
            .checkedByHandler();

    private static final int MAX_PARTITIONS_PER_PAGE = 2000;

    private final Cluster cluster;

    DescribeTopicPartitionsHandler(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Api<DescribeTopicPartitionsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<DescribeTopicPartitionsResponseData> handle(
            DescribeTopicPartitionsRequestData request, Call call) {
        var view = new ListenerView(cluster.image(), call.caller().listener());
        List<String> asked = request.topics().stream().map(TopicRequest::name).toList();
        Cursor cursor = request.cursor();
        if (cursor != null
                && (cursor.partitionIndex() < 0 || (!asked.isEmpty() && !asked.contains(cursor.topicName())))) {
            var reply = new DescribeTopicPartitionsResponseData();
            asked.forEach(name -> reply.topics().add(failed(name, Errors.INVALID_REQUEST)));
            return CompletableFuture.completedFuture(reply);
        }
        Rights rights = call.caller().rightsIn(view.image());
        Predicate<String> visible = name -> rights.onTopic(AclOperation.DESCRIBE, name);
        List<String> names = asked.isEmpty()
                ? view.image().topicsAndViews().stream()
                        .map(Topic::name)
                        .filter(visible)
                        .toList()
                : asked.stream().distinct().filter(visible).sorted().toList();
        int limit = Math.max(1, Math.min(MAX_PARTITIONS_PER_PAGE, request.responsePartitionLimit()));
        Cursor start = cursor == null ? new Cursor() : cursor;
        DescribeTopicPartitionsResponseData reply = page(view, names, start, limit);
        reply.topics()
                .forEach(topic ->
                        topic.setTopicAuthorizedOperations(AuthorizedOperations.onTopic(rights, topic.name())));
        asked.stream()
                .distinct()
                .filter(name -> !visible.test(name) && name.compareTo(start.topicName()) >= 0)
                .forEach(name -> reply.topics().add(failed(name, Errors.TOPIC_AUTHORIZATION_FAILED)));
        return CompletableFuture.completedFuture(reply);
    }

    private static DescribeTopicPartitionsResponseData page(
            ListenerView view, List<String> names, Cursor start, int limit) {
        var reply = new DescribeTopicPartitionsResponseData();
        int room = limit;
        for (String name : names) {
            if (name.compareTo(start.topicName()) < 0) {
                continue;
            }
            if (room == 0) {
                return continuedAt(reply, name, 0);
            }
            Topic topic = view.image().topicOrView(name);
            if (topic == null) {
                Errors error =
                        TopicNames.isValid(name) ? Errors.UNKNOWN_TOPIC_OR_PARTITION : Errors.INVALID_TOPIC_EXCEPTION;
                reply.topics().add(failed(name, error));
                continue;
            }
            int count = topic.partitions().size();
            int from = name.equals(start.topicName()) ? Math.min(start.partitionIndex(), count) : 0;
            int to = Math.min(count, from + room);
            reply.topics().add(describe(topic, from, to, view));
            if (to < count) {
                return continuedAt(reply, name, to);
            }
            room -= to - from;
        }
        return reply;
    }

    private static DescribeTopicPartitionsResponseTopic describe(Topic topic, int from, int to, ListenerView view) {
        var described = new DescribeTopicPartitionsResponseTopic()
                .setName(topic.name())
                .setTopicId(topic.id())
                .setIsInternal(topic.internal());
        for (int index = from; index < to; index++) {
            PartitionState partition = topic.partitions().get(index);
            described
                    .partitions()
                    .add(new DescribeTopicPartitionsResponsePartition()
                            .setPartitionIndex(index)
                            .setLeaderId(view.leaderOf(partition))
                            .setLeaderEpoch(partition.leaderEpoch())
                            .setReplicaNodes(partition.replicas())
                            .setIsrNodes(partition.inSync())
                            .setEligibleLeaderReplicas(partition.eligible())
                            .setLastKnownElr(partition.lastMembers())
                            .setOfflineReplicas(view.offlineReplicasOf(partition)));
        }
        return described;
    }

    private static DescribeTopicPartitionsResponseTopic failed(String name, Errors error) {
        return new DescribeTopicPartitionsResponseTopic().setName(name).setErrorCode(error.code());
    }

    private static DescribeTopicPartitionsResponseData continuedAt(
            DescribeTopicPartitionsResponseData reply, String name, int index) {
        return reply.setNextCursor(new DescribeTopicPartitionsResponseData.Cursor()
                .setTopicName(name)
                .setPartitionIndex(index));
    }
}
