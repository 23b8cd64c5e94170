package dev.headrace.coordinator.transaction;

import com.google.re2j.Pattern;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.group.BoundedRegex;
import dev.headrace.protocol.PartitionId;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData.TopicData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;

/** Transactions as DescribeTransactions and ListTransactions show them. */
final class Listing {
    /** Names that Kafka knows and that no transaction here ever has. */
    private static final Set<String> UNUSED_STATES = Set.of("Dead", "PrepareEpochFence");

    private Listing() {}

    /** The partitions of deleted topics are left out. */
    static DescribeTransactionsResponseData.TransactionState describe(
            String id, Transaction transaction, ClusterImage image) {
        var described = new DescribeTransactionsResponseData.TransactionState()
                .setTransactionalId(id)
                .setTransactionState(transaction.phase().kafkaName())
                .setTransactionTimeoutMs(transaction.timeoutMs())
                .setTransactionStartTimeMs(transaction.startedAtMs())
                .setProducerId(transaction.owner().id())
                .setProducerEpoch(transaction.owner().epoch());
        for (PartitionId partition : transaction.partitions()) {
            Topic topic = image.topic(partition.topicId());
            if (topic != null) {
                if (described.topics().find(topic.name()) == null) {
                    described.topics().add(new TopicData().setTopic(topic.name()));
                }
                described.topics().find(topic.name()).partitions().add(partition.index());
            }
        }
        return described;
    }

    /** It may be slow, so it must not run on the coordinator's thread. */
    static ListTransactionsResponseData list(
            ListTransactionsRequestData request, List<List<Map.Entry<String, Transaction>>> partitions, long nowMs) {
        String regex = request.transactionalIdPattern();
        Pattern pattern = regex == null || regex.isEmpty() ? null : BoundedRegex.compile(regex);
        Set<String> states = new HashSet<>(request.stateFilters());
        Set<Long> producerIds = new HashSet<>(request.producerIdFilters());
        var reply = new ListTransactionsResponseData()
                .setUnknownStateFilters(request.stateFilters().stream()
                        .distinct()
                        .filter(name -> !isState(name))
                        .toList());
        partitions.stream().flatMap(List::stream).forEach(entry -> {
            Transaction transaction = entry.getValue();
            if ((states.isEmpty() || states.contains(transaction.phase().kafkaName()))
                    && (producerIds.isEmpty()
                            || producerIds.contains(transaction.owner().id()))
                    && (request.durationFilter() < 0 || nowMs - transaction.startedAtMs() > request.durationFilter())
                    && (pattern == null || pattern.matches(entry.getKey()))) {
                reply.transactionStates()
                        .add(new ListTransactionsResponseData.TransactionState()
                                .setTransactionalId(entry.getKey())
                                .setProducerId(transaction.owner().id())
                                .setTransactionState(transaction.phase().kafkaName()));
            }
        });
        return reply;
    }

    private static boolean isState(String name) {
        return UNUSED_STATES.contains(name)
                || Arrays.stream(Phase.values())
                        .anyMatch(phase -> phase.kafkaName().equals(name));
    }
}
