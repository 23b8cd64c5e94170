package dev.headrace.server.api.admin;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.LeaderAdmin;
import dev.headrace.cluster.controller.ViewAdmin;
import dev.headrace.protocol.PartitionId;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersRequestData.TopicPartitions;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.message.ElectLeadersResponseData.PartitionResult;
import org.apache.kafka.common.message.ElectLeadersResponseData.ReplicaElectionResult;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** ElectLeaders. A request that names no topics is for all partitions, and leaves out those that needed no election. */
final class ElectLeadersHandler implements Handler<ElectLeadersRequestData, ElectLeadersResponseData> {
    private static final Api<ElectLeadersRequestData> API = Api.of(
                    ApiKeys.ELECT_LEADERS,
                    ElectLeadersRequestData.class,
                    0,
                    2,
                    Permission.onCluster(AclOperation.ALTER))
            .auditedAs(LeaderAdmin.ELECT_PREFERRED, LeaderAdmin.ELECT_UNCLEAN);

    private final Cluster cluster;
    private final LeaderAdmin leaders;
    private final Audit audit;

    ElectLeadersHandler(Cluster cluster, LeaderAdmin leaders, Audit audit) {
        this.cluster = cluster;
        this.leaders = leaders;
        this.audit = audit;
    }

    @Override
    public Api<ElectLeadersRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<ElectLeadersResponseData> handle(ElectLeadersRequestData request, Call call) {
        ClusterImage image = cluster.image();
        boolean all = request.topicPartitions() == null;
        List<TopicPartitions> asked = all ? everyPartition(image) : List.copyOf(request.topicPartitions());
        boolean preferred = request.electionType() == ElectionType.PREFERRED.value;
        Auditor by = audit.as(call.actor(), false);
        String action = preferred ? LeaderAdmin.ELECT_PREFERRED : LeaderAdmin.ELECT_UNCLEAN;
        if (!preferred && request.electionType() != ElectionType.UNCLEAN.value) {
            var invalid = new Outcome(
                    Errors.INVALID_REQUEST,
                    "The election type is 0 (preferred) or 1 (unclean), not " + request.electionType());
            by.refused(new Deed(action, "", ""), invalid);
            return CompletableFuture.completedFuture(reply(all ? List.of() : asked, false, (name, index) -> invalid)
                    .setErrorCode(invalid.error().code()));
        }
        List<PartitionId> partitions = new ArrayList<>();
        for (TopicPartitions named : asked) {
            Topic topic = image.topic(named.topic());
            for (int index : named.partitions()) {
                if (topic != null && topic.partition(index) != null) {
                    partitions.add(topic.partitionId(index));
                } else {
                    by.refused(
                            new Deed(action, named.topic(), "partition " + index),
                            outcomeOf(named.topic(), index, image, Map.of()));
                }
            }
        }
        return (preferred ? leaders.electPreferred(partitions, by) : leaders.electUnclean(partitions, by))
                .thenApply(outcomes -> reply(asked, all, (name, index) -> outcomeOf(name, index, image, outcomes)));
    }

    private static List<TopicPartitions> everyPartition(ClusterImage image) {
        return image.topics().stream()
                .map(topic -> new TopicPartitions()
                        .setTopic(topic.name())
                        .setPartitions(IntStream.range(0, topic.partitions().size())
                                .boxed()
                                .toList()))
                .toList();
    }

    private static Outcome outcomeOf(String name, int index, ClusterImage image, Map<PartitionId, Outcome> outcomes) {
        Topic topic = image.topic(name);
        if (topic == null) {
            View view = image.views().find(name);
            return view == null ? Outcome.unknownTopic(name) : Outcome.of(ViewAdmin.readOnly(view, image));
        }
        return topic.partition(index) == null
                ? new Outcome(Errors.UNKNOWN_TOPIC_OR_PARTITION, "Topic " + name + " has no partition " + index)
                : Objects.requireNonNull(outcomes.get(topic.partitionId(index)));
    }

    private static ElectLeadersResponseData reply(
            List<TopicPartitions> asked, boolean onlyIfNeeded, BiFunction<String, Integer, Outcome> outcomes) {
        var reply = new ElectLeadersResponseData();
        for (TopicPartitions named : asked) {
            var result = new ReplicaElectionResult().setTopic(named.topic());
            for (int index : named.partitions()) {
                Outcome outcome = outcomes.apply(named.topic(), index);
                if (!onlyIfNeeded || outcome.error() != Errors.ELECTION_NOT_NEEDED) {
                    result.partitionResult()
                            .add(new PartitionResult()
                                    .setPartitionId(index)
                                    .setErrorCode(outcome.error().code())
                                    .setErrorMessage(outcome.message()));
                }
            }
            reply.replicaElectionResults().add(result);
        }
        return reply;
    }
}
