package dev.headrace.cluster.controller;

import static dev.headrace.cluster.controller.TopicRequest.DEFAULT;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.balance.Pin;
import dev.headrace.cluster.command.AddPartitions;
import dev.headrace.cluster.command.CreateTopics;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.Settings;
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

    static int elasticReplicationFactor(ClusterImage image, Pin pin) {
        long staying = pin.nodesIn(image).stream()
                .filter(node -> !image.standing(node.id()).isBeingEmptied())
                .count();
        return (int) Math.min(image.settings().get(ClusterSettings.DEFAULT_REPLICATION_FACTOR), Math.max(1, staying));
    }

    /** For all the topics of one request. */
    Placement.Placer placerOn(ClusterImage image) {
        return placement.on(image);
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

    NewTopic planTopic(TopicRequest request, ClusterImage image, Placement.Placer placer) {
        if (image.topic(request.name()) == null) {
            TopicNames.checkNotReserved(request.name());
        }
        TopicNames.check(request.name());
        CreateTopics.checkNameIsFree(image, request.name()).require();
        Map<String, String> overrides = SettingEdit.applyAll(
                request.settings(), TopicSettings.CATALOGUE, image.settings().forTopic(Map.of(), 1));
        Settings settings = image.settings().forTopic(overrides, 1);
        TopicSettings.checkTogether(settings);
        Pin pin = Pin.of(settings);
        boolean manual = !request.assignments().isEmpty();
        List<List<Integer>> replicas = manual ? assigned(request, pin, image) : placed(request, pin, image, placer);
        boolean elastic = !manual && request.replicationFactor() == DEFAULT;
        return new NewTopic(freshIds.get(), request.name(), false, elastic, overrides, replicas, manual);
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
        Pin pin = Pin.of(image.settingsOf(topic));
        int maxPartitions = image.settings().get(ClusterSettings.MAX_PARTITIONS);
        if (assigned != null) {
            checkReplicas(assigned, topic.replicationFactor(), pin, image);
            return new AddPartitions(topic.id(), current, assigned, maxPartitions, true);
        }
        int factor = topic.elastic() ? elasticReplicationFactor(image, pin) : topic.replicationFactor();
        var demand = new Placement.Demand(added, factor, pin, topic.partitions());
        return new AddPartitions(topic.id(), current, place(demand, image, placerOn(image)), maxPartitions, false);
    }

    private static List<List<Integer>> placed(
            TopicRequest request, Pin pin, ClusterImage image, Placement.Placer placer) {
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
        int replicas = factor == DEFAULT ? elasticReplicationFactor(image, pin) : factor;
        return place(Placement.Demand.ofNewTopic(partitionsOf(request, image), replicas, pin), image, placer);
    }

    private static List<List<Integer>> place(Placement.Demand demand, ClusterImage image, Placement.Placer placer) {
        int nodes = Pin.NONE.nodesIn(image).size();
        if (demand.replicationFactor() > nodes) {
            throw new Refusal(
                    Errors.INVALID_REPLICATION_FACTOR,
                    "A replication factor of " + demand.replicationFactor()
                            + " needs as many nodes, and the cluster has "
                            + nodes + (nodes < image.nodes().size() ? " that are not being removed" : "")
                            + ". Ask for fewer, or leave it out to use the default");
        }
        demand.pin().checkCanHold(demand.replicationFactor(), image);
        return placer.place(demand);
    }

    private static List<List<Integer>> assigned(TopicRequest request, Pin pin, ClusterImage image) {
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
        checkReplicas(replicas, replicas.get(0).size(), pin, image);
        pin.checkCanHold(replicas.get(0).size(), image);
        return replicas;
    }

    private static void checkReplicas(
            List<List<Integer>> replicas, int replicationFactor, Pin pin, ClusterImage image) {
        for (List<Integer> nodeIds : replicas) {
            checkChosen(nodeIds, List.of(), pin, image);
            if (nodeIds.size() != replicationFactor) {
                throw badAssignment("every partition must have " + replicationFactor + " replicas, like the first");
            }
        }
    }

    /** Checks the nodes that an operator has chosen for a partition. Those that hold it already may keep it. */
    static void checkChosen(List<Integer> nodeIds, List<Integer> holders, Pin pin, ClusterImage image) {
        if (nodeIds.isEmpty()) {
            throw badAssignment("every partition needs a replica");
        }
        for (int nodeId : nodeIds) {
            ClusterNode node = image.node(nodeId);
            if (node == null) {
                throw badAssignment("there is no node " + nodeId);
            }
            if (holders.contains(nodeId)) {
                continue;
            }
            if (image.standing(nodeId).isBeingEmptied()) {
                throw badAssignment("node " + nodeId + " is being emptied; choose another");
            }
            if (!pin.allows(node.rack())) {
                throw badAssignment("node " + nodeId
                        + " is not in the topic's placement.racks; choose another, or change that setting first");
            }
        }
        if (new HashSet<>(nodeIds).size() != nodeIds.size()) {
            throw badAssignment("a node can hold only one replica of a partition");
        }
    }

    private static Refusal badAssignment(String why) {
        return new Refusal(Errors.INVALID_REPLICA_ASSIGNMENT, "Invalid replica assignment: " + why);
    }
}
