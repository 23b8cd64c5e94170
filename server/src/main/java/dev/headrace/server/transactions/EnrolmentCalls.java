package dev.headrace.server.transactions;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.coordinator.transaction.Enroller;
import dev.headrace.coordinator.transaction.Enrolment;
import dev.headrace.protocol.PartitionId;
import dev.headrace.server.calls.NodeCalls;
import dev.headrace.server.calls.Procedure;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Both ends of a leader's question to a transaction's coordinator. The node that is called answers for itself alone, so
 * two that disagree about the coordinator never pass a call back and forth.
 */
record EnrolmentCalls(Cluster cluster, NodeCalls calls, Enroller local) implements Enroller {
    private static final Logger LOG = LoggerFactory.getLogger(EnrolmentCalls.class);

    @Override
    public CompletableFuture<Map<PartitionId, Errors>> enrol(Enrolment enrolment) {
        ClusterNode node = Transactions.coordinatorOf(enrolment.transactionalId(), cluster.image());
        if (node == null) {
            return CompletableFuture.completedFuture(unanswered(enrolment));
        }
        if (node.id() == cluster.localNodeId()) {
            return local.enrol(enrolment);
        }
        return calls.call(node, Procedure.ENROL, Wire.of(enrolment))
                .thenApply(answer -> byPartition(enrolment, Wire.errors(answer)))
                .exceptionally(failure -> {
                    LOG.debug("The transaction coordinator on node {} did not answer", node.id(), failure);
                    return unanswered(enrolment);
                });
    }

    CompletableFuture<byte[]> answer(byte[] call) {
        Enrolment enrolment = Wire.enrolment(call);
        return local.enrol(enrolment)
                .thenApply(errors -> Wire.ofErrors(
                        enrolment.partitions().stream().map(errors::get).toList()));
    }

    private static Map<PartitionId, Errors> unanswered(Enrolment enrolment) {
        return byPartition(
                enrolment, Collections.nCopies(enrolment.partitions().size(), Errors.COORDINATOR_NOT_AVAILABLE));
    }

    private static Map<PartitionId, Errors> byPartition(Enrolment enrolment, List<Errors> inOrder) {
        var errors = new LinkedHashMap<PartitionId, Errors>();
        for (int i = 0; i < enrolment.partitions().size(); i++) {
            errors.put(enrolment.partitions().get(i), inOrder.get(i));
        }
        return errors;
    }
}
