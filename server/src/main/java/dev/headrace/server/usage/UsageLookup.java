package dev.headrace.server.usage;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.NodeLoad;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.protocol.PartitionId;
import dev.headrace.replication.Replicas;
import dev.headrace.server.api.Permission;
import dev.headrace.server.calls.CallFormat;
import dev.headrace.server.calls.Procedure;
import dev.headrace.server.groups.Coordinators.Here;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Route;
import dev.headrace.server.http.Serving;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the live nodes what they hold and how busy they are, and answers others. Any thread may call it. */
public final class UsageLookup {
    private static final Logger LOG = LoggerFactory.getLogger(UsageLookup.class);

    /** The size of one copy of a partition. */
    public record Size(int nodeId, PartitionId partition, long bytes) {}

    private final Here here;
    private final TrafficHistory history;
    private final LongSupplier connections;
    private final Executor worker;

    /** What grows with the number of partitions is done on the worker. */
    public UsageLookup(Here here, TrafficHistory history, LongSupplier connections, Executor worker) {
        this.here = here;
        this.history = history;
        this.connections = connections;
        this.worker = worker;
        here.calls().serve(Procedure.USAGE, question -> answer(Procedure.USAGE, question));
        here.calls().serve(Procedure.SIZES, question -> answer(Procedure.SIZES, question));
    }

    public static Route route(Serving<UsageLookup> serving) {
        return Route.get(
                        Route.API + "/cluster/usage",
                        Permission.onCluster(AclOperation.DESCRIBE),
                        "Each node's disk and recent traffic",
                        request -> serving.get().ofNodes().thenApply(Reply::json))
                .giving(Usage.class);
    }

    CompletableFuture<Usage> ofNodes() {
        return askAll(Procedure.USAGE, CallFormat.GENERAL.encoder().finish(), UsageLookup::readNode)
                .thenApply(Usage::new);
    }

    /** Of every partition, the copy that leads. */
    public CompletableFuture<List<Size>> ofLeaders() {
        return ofTopic(Uuid.ZERO_UUID);
    }

    /** Every copy of the topic's partitions. */
    public CompletableFuture<List<Size>> ofTopic(Uuid topicId) {
        return askAll(
                        Procedure.SIZES,
                        CallFormat.GENERAL.encoder().uuid(topicId).finish(),
                        UsageLookup::readSizes)
                .thenApply(byNode -> byNode.stream().flatMap(List::stream).toList());
    }

    private <T> CompletableFuture<List<T>> askAll(Procedure procedure, byte[] question, Decoder.Reader<T> reader) {
        var answers = new ConcurrentSkipListMap<Integer, byte[]>();
        CompletableFuture<?>[] asked = here.cluster().image().nodes().stream()
                .filter(node -> !node.isDead())
                .map(node -> ask(node, procedure, question).handle((answer, failure) -> {
                    if (failure != null) {
                        LOG.debug("Node {} did not answer {}", node.id(), procedure, failure);
                        return null;
                    }
                    return answers.put(node.id(), answer);
                }))
                .toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(asked)
                .thenApplyAsync(
                        done -> answers.values().stream()
                                .map(answer -> CallFormat.GENERAL.decode(answer, reader))
                                .toList(),
                        worker);
    }

    private CompletableFuture<byte[]> ask(ClusterNode node, Procedure procedure, byte[] question) {
        return node.id() == here.cluster().localNodeId()
                ? answer(procedure, question)
                : here.calls().call(node, procedure, question);
    }

    private CompletableFuture<byte[]> answer(Procedure procedure, byte[] question) {
        return CompletableFuture.supplyAsync(
                () -> procedure == Procedure.USAGE
                        ? ownUsage()
                        : ownSizes(CallFormat.GENERAL.decode(question, Decoder::uuid)),
                worker);
    }

    private byte[] ownUsage() {
        NodeLoad load = here.replicas().load();
        return CallFormat.GENERAL
                .encoder()
                .int32(here.cluster().localNodeId())
                .int64(load.totalBytes())
                .int64(load.usableBytes())
                .int64(load.replicaBytes().values().stream()
                        .mapToLong(Long::longValue)
                        .sum())
                .int64(connections.getAsLong())
                .list(
                        history.rates(),
                        (out, rate) -> out.int64(rate.timeMs())
                                .int64(rate.receivedBytesPerSecond())
                                .int64(rate.sentBytesPerSecond()))
                .finish();
    }

    private static Usage.Node readNode(Decoder in) throws FormatException {
        return new Usage.Node(
                in.int32(),
                in.int64(),
                in.int64(),
                in.int64(),
                in.int64(),
                in.list(rate -> new Usage.Rate(rate.int64(), rate.int64(), rate.int64())));
    }

    private byte[] ownSizes(Uuid topicId) {
        Replicas replicas = here.replicas();
        List<Replicas.Status> wanted = replicas.statuses().stream()
                .filter(status -> topicId.equals(Uuid.ZERO_UUID)
                        ? replicas.leader(status.id()) != null
                        : status.id().topicId().equals(topicId))
                .toList();
        return CallFormat.GENERAL
                .encoder()
                .int32(here.cluster().localNodeId())
                .list(wanted, (out, status) -> out.partition(status.id()).int64(status.sizeBytes()))
                .finish();
    }

    private static List<Size> readSizes(Decoder in) throws FormatException {
        int nodeId = in.int32();
        return in.list(each -> new Size(nodeId, each.partition(), each.int64()));
    }
}
