package dev.headrace.server.flow;

import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.AlterFlowRule;
import dev.headrace.cluster.flow.FlowAdmin;
import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.server.api.Permission;
import dev.headrace.server.groups.Coordinators;
import dev.headrace.server.groups.Coordinators.Here;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Request;
import dev.headrace.server.http.Route;
import dev.headrace.server.http.Serving;
import dev.headrace.server.steering.Pauses;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.acl.AclOperation;

/** The routes that show and change flow rules, and the permission that each needs. Any thread may call it. */
public final class FlowApi {
    private static final String RULES = Route.API + "/flow-rules";
    private static final String RULE = RULES + "/{rule}";

    private final Coordinators coordinators;
    private final Executor worker;
    private final Serving<FlowViews> views = new Serving<>();

    public FlowApi(Coordinators coordinators, Executor worker) {
        this.coordinators = coordinators;
        this.worker = worker;
    }

    /** Returns the gate for Fetch. Until this, and after {@link #stop}, nothing can be shown. */
    public FlowGate start(Here here, Pauses pauses) {
        var gate = new FlowGate(
                pauses,
                () -> here.cluster().image().flowRules(),
                pauses::groupsOf,
                here.groups().thread());
        views.begin(new FlowViews(here, new Survey(here, gate, worker), pauses, worker));
        return gate;
    }

    public void stop() {
        views.end();
    }

    public List<Route> routes() {
        Permission alter = Permission.onCluster(AclOperation.ALTER_CONFIGS);
        return List.of(
                Route.get(
                                RULES,
                                Permission.onCluster(AclOperation.DESCRIBE_CONFIGS),
                                "The flow rules, and what each holds back",
                                request -> views.get().list().thenApply(Reply::json))
                        .giving(FlowReplies.Listing.class),
                Route.change(HttpMethod.PUT, RULE, alter, FlowAdmin.SET, "Make or replace a flow rule", FlowApi::set)
                        .shaped(FlowRequests.Put.class, FlowReplies.Changed.class),
                Route.change(
                                HttpMethod.POST,
                                RULE + "/enable",
                                alter,
                                FlowAdmin.ENABLE,
                                "Put a flow rule in force",
                                request -> setEnabled(request, true))
                        .shaped(FlowRequests.Switch.class, FlowReplies.Changed.class),
                Route.change(
                                HttpMethod.POST,
                                RULE + "/disable",
                                alter,
                                FlowAdmin.DISABLE,
                                "Keep a flow rule, but out of force",
                                request -> setEnabled(request, false))
                        .shaped(FlowRequests.Switch.class, FlowReplies.Changed.class),
                Route.change(HttpMethod.DELETE, RULE, alter, FlowAdmin.DELETE, "Delete a flow rule", FlowApi::delete)
                        .withQuery("dryRun", "cluster")
                        .giving(FlowReplies.Changed.class),
                Route.get(
                                Route.API + "/groups/{group}/flow",
                                Permission.onGroup(AclOperation.DESCRIBE),
                                "The flow rules that hold a group back",
                                coordinators.at((request, here) -> views.get()
                                        .ofGroup(request.argument("group"), request.rights())
                                        .thenApply(Reply::json)))
                        .giving(FlowReplies.OfGroup.class));
    }

    private static CompletableFuture<Reply> set(Request request) {
        FlowRequests.Put body = request.body(FlowRequests.Put.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        return FlowAdmin.set(body.named(request.argument("rule")), by).thenApply(change -> reply(change, by));
    }

    private static CompletableFuture<Reply> setEnabled(Request request, boolean enabled) {
        FlowRequests.Switch body = request.body(FlowRequests.Switch.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        return FlowAdmin.setEnabled(request.argument("rule"), enabled, by).thenApply(change -> reply(change, by));
    }

    private static CompletableFuture<Reply> delete(Request request) {
        Auditor by = request.auditor(request.queryFlag("dryRun"), request.query("cluster"));
        return FlowAdmin.delete(request.argument("rule"), by).thenApply(change -> reply(change, by));
    }

    private static Reply reply(AlterFlowRule change, Auditor by) {
        FlowRule rule = Objects.requireNonNull(change.after() != null ? change.after() : change.before());
        return Reply.json(new FlowReplies.Changed(
                rule, change.before() != null, !Objects.equals(change.before(), change.after()), by.isDryRun()));
    }
}
