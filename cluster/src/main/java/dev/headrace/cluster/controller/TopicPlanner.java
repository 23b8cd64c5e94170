package dev.headrace.cluster.controller;

import static dev.headrace.cluster.controller.TopicRequest.DEFAULT;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.command.AddPartitions;
import dev.headrace.cluster.command.CreateTopics;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.TopicSettings;
import dev.headrace.protocol.Refusal;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Checks requests for new topics and partitions, and makes the choices that they leave open. A request with several
 * mistakes gets the {@link Refusal} that Kafka would give, so the order of the checks matters.
 */
final class TopicPlanner {
    /** Kafka's limit for one request. It also keeps a command well within the size of a Raft entry. */
    static final int MAX_PARTITIONS_PER_REQUEST = 10_000;

    private final Placement placement;
    private final Supplier<Uuid> freshIds;

    TopicPlanner(Placement placement, Supplier<Uuid> freshIds) {
        this.placement = placement;
        this.freshIds = freshIds;
    }

    static int elasticReplicationFactor(ClusterImage image) {
        return Math.min(
                image.settings().get(ClusterSettings.DEFAULT_REPLICATION_FACTOR),
                image.nodes().size());
    }

    /** How many partitions the request would create, if it is valid. */
    static int partitionsOf(TopicRequest request, ClusterImage image) {
        if (!request.assignments().isEmpty()) {
            return request.assignments().size();
        }
        return request.partitions() == DEFAULT
                ? image.settings().get(ClusterSettings.NUM_PARTITIONS)
                : Math.max(0, request.partitions());
    }

    static void checkRequestSize(long partitions) {
        if (partitions > MAX_PARTITIONS_PER_REQUEST) {
            throw new Refusal(
                    Errors.POLICY_VIOLATION,
                    "One request can create at most " + MAX_PARTITIONS_PER_REQUEST
                            + " partitions, and this one asks for " + partitions + "; split it up");
        }
    }

    NewTopic planTopic(TopicRequest request, ClusterImage image, int placedSince) {
        TopicNames.checkNotReserved(request.name());
        TopicNames.check(request.name());
        CreateTopics.checkNameIsFree(image, request.name()).require();
        Map<String, String> overrides = SettingEdit.applyAll(
                request.settings(), TopicSettings.CATALOGUE, image.settings().forTopic(Map.of(), 1));
        TopicSettings.checkTogether(image.settings().forTopic(overrides, 1));
        boolean manual = !request.assignments().isEmpty();
        List<List<Integer>> replicas = manual ? assigned(request, image) : placed(request, image, placedSince);
        boolean elastic = !manual && request.replicationFactor() == DEFAULT;
        return new NewTopic(freshIds.get(), request.name(), false, elastic, overrides, replicas);
    }

    AddPartitions planGrowth(Topic topic, int total, @Nullable List<List<Integer>> assigned, ClusterImage image) {
        int current = topic.partitions().size();
        if (total <= current) {
            throw new Refusal(
                    Errors.INVALID_PARTITIONS,
                    "Topic " + topic.name() + " already has " + current
                            + " partitions; the number can only be raised, and " + total + " is not more");
        }
        int added = total - current;
        if (assigned != null && assigned.size() != added) {
            throw badAssignment(added + " partitions are to be added, but replicas are given for " + assigned.size());
        }
        checkRequestSize(added);
        if (assigned != null) {
            checkReplicas(assigned, topic.replicationFactor(), image);
        }
        List<List<Integer>> replicas =
                assigned != null ? assigned : placement.place(image, 0, added, topic.replicationFactor());
        return new AddPartitions(topic.id(), current, replicas, image.settings().get(ClusterSettings.MAX_PARTITIONS));
    }

    private List<List<Integer>> placed(TopicRequest request, ClusterImage image, int placedSince) {
        int factor = request.replicationFactor();
        if (factor < 1 && factor != DEFAULT) {
            throw new Refusal(
                    Errors.INVALID_REPLICATION_FACTOR,
                    "The replication factor must be at least 1, or -1 for the default, not " + factor);
        }
        if (request.partitions() < 1 && request.partitions() != DEFAULT) {
            throw new Refusal(
                    Errors.INVALID_PARTITIONS,
                    "The number of partitions must be at least 1, or -1 for the default, not " + request.partitions());
        }
        int replicas = factor == DEFAULT ? elasticReplicationFactor(image) : factor;
        return placement.place(image, placedSince, partitionsOf(request, image), replicas);
    }

    private static List<List<Integer>> assigned(TopicRequest request, ClusterImage image) {
        if (request.replicationFactor() != DEFAULT || request.partitions() != DEFAULT) {
            throw new Refusal(
                    Errors.INVALID_REQUEST,
                    "With replicas assigned by hand, the number of partitions and the replication factor must be -1");
        }
        List<TopicRequest.Assignment> ordered = request.assignments().stream()
                .sorted(Comparator.comparingInt(TopicRequest.Assignment::partition))
                .toList();
        for (int index = 0; index < ordered.size(); index++) {
            if (ordered.get(index).partition() != index) {
                throw badAssignment("the partitions must be numbered from 0, each once and without gaps");
            }
        }
        List<List<Integer>> replicas =
                ordered.stream().map(TopicRequest.Assignment::nodeIds).toList();
        checkReplicas(replicas, replicas.get(0).size(), image);
        return replicas;
    }

    private static void checkReplicas(List<List<Integer>> replicas, int replicationFactor, ClusterImage image) {
        for (List<Integer> nodeIds : replicas) {
            if (nodeIds.isEmpty()) {
                throw badAssignment("every partition needs a replica");
            }
            for (int nodeId : nodeIds) {
                if (image.node(nodeId) == null) {
                    throw badAssignment("there is no node " + nodeId);
                }
            }
            if (new HashSet<>(nodeIds).size() != nodeIds.size()) {
                throw badAssignment("a node can hold only one replica of a partition");
            }
            if (nodeIds.size() != replicationFactor) {
                throw badAssignment("every partition must have " + replicationFactor + " replicas, like the first");
            }
        }
    }

    private static Refusal badAssignment(String why) {
        return new Refusal(Errors.INVALID_REPLICA_ASSIGNMENT, "Invalid replica assignment: " + why);
    }
}
