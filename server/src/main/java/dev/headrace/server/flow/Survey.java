package dev.headrace.server.flow;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.steer.Held;
import dev.headrace.protocol.PartitionId;
import dev.headrace.server.calls.CallFormat;
import dev.headrace.server.calls.Procedure;
import dev.headrace.server.flow.FlowReplies.HeldBack;
import dev.headrace.server.groups.Coordinators.Here;
import dev.headrace.server.steering.Wire;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.Uuid;

/** Asks every live node what its rules hold back, and answers the others. Any thread may call it. */
final class Survey {
    /** Stands for all partitions in a sum. */
    private static final PartitionId ALL = new PartitionId(Uuid.ZERO_UUID, 0);

    record Subject(String rule, PartitionId partition) {}

    /** It is not complete if some node did not answer. */
    record Findings(Map<Subject, HeldBack> bySubject, boolean complete) {
        HeldBack totalOf(String rule) {
            return bySubject.getOrDefault(new Subject(rule, ALL), HeldBack.NOTHING);
        }
    }

    private record Line(Subject subject, HeldBack heldBack) {}

    private final Here here;
    private final FlowGate gate;
    private final Executor worker;

    Survey(Here here, FlowGate gate, Executor worker) {
        this.here = here;
        this.gate = gate;
        this.worker = worker;
        here.calls().serve(Procedure.HELD_BACK, this::answer);
    }

    /** The total of each rule. */
    CompletableFuture<Findings> totals() {
        return of(List.of());
    }

    /** For these holders, by partition; or with none, the totals. */
    CompletableFuture<Findings> of(Collection<Held> holders) {
        byte[] question =
                CallFormat.GENERAL.encoder().list(holders, Wire::writeHeld).finish();
        List<CompletableFuture<List<Line>>> answers = here.cluster().image().nodes().stream()
                .filter(ClusterNode::isAlive)
                .map(node -> node.id() == here.cluster().localNodeId()
                        ? answer(question)
                        : here.calls().call(node, Procedure.HELD_BACK, question))
                .map(answer -> answer.thenApplyAsync(
                        bytes -> CallFormat.GENERAL.decode(bytes, in -> in.list(Survey::read)), worker))
                .toList();
        return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
                .handleAsync(
                        (done, failure) -> {
                            var sums = new HashMap<Subject, HeldBack>();
                            answers.stream()
                                    .filter(answer -> !answer.isCompletedExceptionally())
                                    .flatMap(answer -> answer.join().stream())
                                    .forEach(line -> sums.merge(line.subject(), line.heldBack(), HeldBack::plus));
                            return new Findings(sums, failure == null);
                        },
                        worker);
    }

    private CompletableFuture<byte[]> answer(byte[] question) {
        return CompletableFuture.supplyAsync(
                () -> {
                    var wanted = new HashMap<ClientIdentity, Set<PartitionId>>();
                    CallFormat.GENERAL
                            .decode(question, in -> in.list(Wire::readHeld))
                            .forEach(held -> wanted.put(held.client(), held.partitions()));
                    return CallFormat.GENERAL
                            .encoder()
                            .list(sum(wanted).entrySet(), Survey::write)
                            .finish();
                },
                worker);
    }

    private Map<Subject, HeldBack> sum(Map<ClientIdentity, Set<PartitionId>> wanted) {
        var sums = new HashMap<Subject, HeldBack>();
        gate.inForce().forEach((key, heldBack) -> {
            if (wanted.isEmpty() || wanted.getOrDefault(key.reader(), Set.of()).contains(key.partition())) {
                sums.merge(new Subject(key.rule(), wanted.isEmpty() ? ALL : key.partition()), heldBack, HeldBack::plus);
            }
        });
        return sums;
    }

    private static void write(Encoder out, Map.Entry<Subject, HeldBack> line) {
        HeldBack held = line.getValue();
        out.string(line.getKey().rule()).partition(line.getKey().partition());
        out.int32(held.readers())
                .int64(held.waitingRecords())
                .int64(held.bytesPerSecond())
                .int64(held.delayedMs());
    }

    private static Line read(Decoder in) throws FormatException {
        return new Line(
                new Subject(in.string(), in.partition()), new HeldBack(in.int32(), in.int64(), in.int64(), in.int64()));
    }
}
