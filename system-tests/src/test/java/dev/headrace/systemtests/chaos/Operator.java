package dev.headrace.systemtests.chaos;

import dev.headrace.server.nodes.Forgotten;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Http;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.load.Rest;
import dev.headrace.systemtests.load.Worker;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidReplicaAssignmentException;
import org.apache.kafka.common.errors.RetriableException;

/** Repeats each command at random nodes, on a thread of its own and amid all faults, until one confirms it. */
final class Operator implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final String FORGET = "/api/v1/nodes/forget";

    /** An attempt returns why it must be repeated, or nothing. */
    private record Errand(String name, Function<HeadraceBroker, Optional<String>> attempt) {}

    private final Supplier<List<HeadraceBroker>> askable;
    private final Consumer<String> diary;
    private final Queue<Errand> errands = new ConcurrentLinkedQueue<>();
    private final Map<String, String> obstacles = new ConcurrentHashMap<>();
    private final Admin admin;
    private final Worker worker;

    Operator(Map<String, Object> clientSettings, Supplier<List<HeadraceBroker>> askable, Consumer<String> diary) {
        this.askable = askable;
        this.diary = diary;
        admin = Admin.create(Administrator.settings(clientSettings));
        worker = new Worker("operator", this::step);
    }

    void remove(int nodeId) {
        post("remove node " + nodeId, "/api/v1/nodes/remove", about(nodeId, ""));
    }

    void forget(int nodeId) {
        post("forget node " + nodeId, FORGET, about(nodeId, ", \"force\": true"));
    }

    void resume(int nodeId) {
        post("resume node " + nodeId, "/api/v1/nodes/" + nodeId + "/resume", "{}");
    }

    void forgetAcceptingLoss(int nodeId) {
        post(
                "forget node " + nodeId + " at a loss",
                FORGET,
                about(nodeId, ", \"force\": true, \"acceptDataLoss\": true"));
    }

    /** The topics of which the cluster believes that a dead node has a last good copy. */
    static List<String> topicsThatWaitFor(int nodeId, HeadraceBroker asked) {
        Http.Reply reply =
                asked.post(FORGET, about(nodeId, ", \"force\": true, \"acceptDataLoss\": true, \"dryRun\": true"));
        return !reply.isOk()
                ? List.of()
                : Rest.parse(reply, Forgotten.class).partitions().stream()
                        .filter(Forgotten.Partition::dataLoss)
                        .map(Forgotten.Partition::topic)
                        .distinct()
                        .toList();
    }

    /** It is given up if a node of the target has left meanwhile, or is leaving. */
    void move(TopicPartition partition, List<Integer> target) {
        var move = Map.of(partition, Optional.of(new NewPartitionReassignment(target)));
        String name = "move " + partition + " to " + target;
        errands.add(new Errand(name, anyNode -> {
            try {
                admin.alterPartitionReassignments(move)
                        .all()
                        .toCompletionStage()
                        .toCompletableFuture()
                        .join();
            } catch (CompletionException e) {
                if (e.getCause() instanceof RetriableException) {
                    return Optional.of(e.getCause().toString());
                }
                if (!(e.getCause() instanceof InvalidReplicaAssignmentException)) {
                    throw e;
                }
                diary.accept("refused: " + name + ": " + e.getCause().getMessage());
            }
            return Optional.empty();
        }));
    }

    /** What is still to be done, and why. */
    List<String> pending() {
        worker.requireNoFailure();
        return errands.stream()
                .map(errand -> errand.name() + ": " + obstacles.get(errand.name()))
                .toList();
    }

    private void post(String name, String path, String body) {
        errands.add(new Errand(name, node -> {
            try {
                Http.Reply reply = node.post(path, body);
                return reply.isOk() ? Optional.empty() : Optional.of(reply.body());
            } catch (UncheckedIOException e) {
                return Optional.of(e.toString());
            }
        }));
    }

    private static String about(int nodeId, String options) {
        return "{\"nodes\": [\"" + nodeId + "\"]" + options + "}";
    }

    private boolean step() {
        Processes.sleep(PAUSE);
        for (Errand errand : errands) {
            List<HeadraceBroker> nodes = askable.get();
            errand.attempt()
                    .apply(nodes.get(ThreadLocalRandom.current().nextInt(nodes.size())))
                    .ifPresentOrElse(why -> obstacles.put(errand.name(), why), () -> {
                        diary.accept("answered: " + errand.name());
                        obstacles.remove(errand.name());
                        errands.remove(errand);
                    });
        }
        return true;
    }

    @Override
    public void close() {
        worker.requestStop();
        admin.close(Duration.ZERO);
    }
}
