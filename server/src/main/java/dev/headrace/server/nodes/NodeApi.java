package dev.headrace.server.nodes;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.CancelRemoval;
import dev.headrace.cluster.command.DrainNode;
import dev.headrace.cluster.command.ForgetNodes;
import dev.headrace.cluster.command.HealNodes;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.command.RemoveNodes;
import dev.headrace.cluster.command.ResumeNode;
import dev.headrace.cluster.member.Member;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.server.api.Permission;
import dev.headrace.server.http.Problem;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Request;
import dev.headrace.server.http.Route;
import dev.headrace.server.http.Serving;
import dev.headrace.server.report.NodeNames;
import dev.headrace.server.report.Reporting;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.kafka.common.acl.AclOperation;

/** The routes that change nodes, and the permission that each needs. Any thread may call it. */
public record NodeApi(Reporting reporting, Serving<Member> serving) {
    private static final String DRAIN = "node.drain";
    private static final String RESUME = "node.resume";
    private static final String REMOVE = "node.remove";
    private static final String CANCEL = "node.cancel-removal";
    private static final String HEAL = "node.heal";

    public List<Route> routes() {
        return List.of(
                post("/{node}/drain", DRAIN, "Take a node out of service", call -> one(call, DRAIN, DrainNode::new))
                        .shaped(Requests.OfOne.class, NodeChange.class),
                post("/{node}/resume", RESUME, "Put a node back in service", call -> one(call, RESUME, ResumeNode::new))
                        .shaped(Requests.OfOne.class, NodeChange.class),
                post("/remove", REMOVE, "Begin to remove running nodes", this::remove)
                        .shaped(Requests.Remove.class, NodeChange.class),
                post("/cancel-removal", CANCEL, "Keep nodes that are being removed", this::cancel)
                        .shaped(Requests.Remove.class, NodeChange.class),
                Route.get(
                                Route.API + "/nodes/{node}/removal",
                                Permission.onCluster(AclOperation.DESCRIBE),
                                "How far a node's removal has come",
                                this::removal)
                        .giving(Removal.class),
                post("/heal", HEAL, "Rebuild dead nodes' replicas elsewhere now", this::heal)
                        .shaped(Requests.Heal.class, NodeChange.class),
                post("/forget", Forgetting.ACTION, "Clean the cluster of dead nodes, for good", this::forget)
                        .shaped(Requests.Forget.class, Forgotten.class));
    }

    private static Route post(String path, String action, String summary, Route.Resource resource) {
        return Route.change(
                HttpMethod.POST,
                Route.API + "/nodes" + path,
                Permission.onCluster(AclOperation.ALTER),
                action,
                summary,
                resource);
    }

    private CompletableFuture<Reply> one(Request request, String action, IntFunction<Command<Outcome>> command) {
        Requests.OfOne body = request.body(Requests.OfOne.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        int nodeId = NodeNames.findPresentOrFormer(by.image(), request.argument("node"));
        return change(by, action, List.of(nodeId), image -> command.apply(nodeId));
    }

    private CompletableFuture<Reply> remove(Request request) {
        Requests.Remove body = request.body(Requests.Remove.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        List<Integer> nodeIds = Selection.named(by.image(), body.nodes());
        return change(
                by,
                REMOVE,
                nodeIds,
                image -> new RemoveNodes(nodeIds, image.settings().get(ClusterSettings.DEFAULT_REPLICATION_FACTOR)));
    }

    private CompletableFuture<Reply> cancel(Request request) {
        Requests.Remove body = request.body(Requests.Remove.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        List<Integer> nodeIds = Selection.named(by.image(), body.nodes());
        return change(by, CANCEL, nodeIds, image -> new CancelRemoval(nodeIds));
    }

    private CompletableFuture<Reply> removal(Request request) {
        Member cluster = member();
        int nodeId = NodeNames.findPresentOrFormer(cluster.image(), request.argument("node"));
        return cluster.moveReport()
                .thenApplyAsync(
                        moves -> Reply.json(Removal.of(nodeId, cluster.image(), cluster.voters(), moves)),
                        reporting.worker());
    }

    private CompletableFuture<Reply> heal(Request request) {
        Requests.Heal body = request.body(Requests.Heal.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        List<Integer> nodeIds = Selection.namedOrInRack(by.image(), body.nodes(), body.rack());
        return change(by, HEAL, nodeIds, image -> new HealNodes(Selection.asNow(image, nodeIds), true));
    }

    private CompletableFuture<Reply> forget(Request request) {
        Requests.Forget body = request.body(Requests.Forget.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        ClusterImage image = by.image();
        List<Integer> nodeIds = Selection.namedOrInRack(image, body.nodes(), body.rack());
        Map<String, Long> epochs = body.epochs();
        List<NodeEpoch> checked = epochs == null ? Selection.asNow(image, nodeIds) : Selection.asGiven(epochs, nodeIds);
        var command = new ForgetNodes(checked, System.currentTimeMillis(), body.force(), body.acceptDataLoss());
        return new Forgetting(member(), reporting, by, command).run().thenApply(Reply::json);
    }

    private CompletableFuture<Reply> change(
            Auditor by, String action, List<Integer> nodeIds, Function<ClusterImage, Command<Outcome>> decide) {
        ClusterImage before = by.image();
        return by.carryOut(new Deed(action, Selection.describe(nodeIds), ""), decide)
                .thenApplyAsync(
                        outcome -> {
                            outcome.require();
                            ClusterImage after = by.isDryRun()
                                    ? decide.apply(before).applyTo(before).image()
                                    : by.image();
                            return Reply.json(NodeChange.between(before, after, nodeIds, by.isDryRun()));
                        },
                        reporting.worker());
    }

    private Member member() {
        Member running = serving.get();
        if (!running.image().isFormed()) {
            throw Problem.notReady();
        }
        return running;
    }
}
