package dev.headrace.server.steering;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.controller.GroupAdmin;
import dev.headrace.server.api.Permission;
import dev.headrace.server.groups.Coordinators;
import dev.headrace.server.groups.Coordinators.Here;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Request;
import dev.headrace.server.http.Route;
import dev.headrace.server.http.Serving;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/** The routes that show and steer groups, and the permission that each needs. Any thread may call it. */
public final class Steering {
    private static final String GROUP = Route.API + "/groups/{group}";

    private record Parts(Here here, GroupViews views, Pausing pausing, Seeking seeking) {}

    private final Coordinators coordinators;
    private final Executor worker;
    private final Serving<Parts> parts = new Serving<>();

    /** Long replies are put together on the worker. */
    public Steering(Coordinators coordinators, Executor worker) {
        this.coordinators = coordinators;
        this.worker = worker;
    }

    /**
     * Until this, and after {@link #stop}, every route answers 503. The caller subscribes the result to the cluster.
     *
     * @param disk where looking up a time may block
     */
    public Pauses start(Here here, Executor disk) {
        var pauses = new Pauses(here);
        var canvass = new Canvass(here, worker);
        parts.begin(new Parts(
                here,
                new GroupViews(here, canvass, pauses, worker),
                new Pausing(here, canvass, pauses),
                new Seeking(here, disk, worker)));
        return pauses;
    }

    public void stop() {
        parts.end();
    }

    /** A resumption and a policy are only metadata, so they work while the group has no coordinator. */
    public List<Route> routes() {
        Permission describe = Permission.onGroup(AclOperation.DESCRIBE);
        return List.of(
                Route.get(
                                Route.API + "/groups",
                                Permission.onEach(AclOperation.DESCRIBE, ResourceType.GROUP),
                                "The consumer groups",
                                request -> parts.get()
                                        .views()
                                        .list(request.query("topic"), request.rights())
                                        .thenApply(Reply::json))
                        .withQuery("topic")
                        .giving(GroupReplies.Listing.class),
                Route.get(
                                GROUP,
                                describe,
                                "One group",
                                atCoordinator(request -> parts.get()
                                        .views()
                                        .describe(request.argument("group"), request.rights())
                                        .thenApply(Reply::json)))
                        .giving(GroupReplies.Detail.class),
                Route.change(
                                HttpMethod.DELETE,
                                GROUP,
                                Permission.onGroup(AclOperation.DELETE),
                                GroupAdmin.DELETE,
                                "Delete an empty group and its offsets",
                                atCoordinator(this::delete))
                        .withQuery("dryRun", "cluster")
                        .giving(GroupReplies.Deleted.class),
                post("/seek", Seeking.ACTION, "Move a group's offsets, also while it runs", atCoordinator(this::seek))
                        .shaped(GroupRequests.Seek.class, GroupReplies.Sought.class),
                post("/pause", GroupAdmin.PAUSE, "Keep records from a group's members", atCoordinator(this::pause))
                        .shaped(GroupRequests.Pause.class, GroupReplies.Changed.class),
                post("/resume", GroupAdmin.RESUME, "Let a paused group read again", this::resume)
                        .shaped(GroupRequests.Pause.class, GroupReplies.Changed.class),
                post("/policy", GroupAdmin.POLICY, "Limit a group's topics, or demand members", this::policy)
                        .shaped(GroupRequests.Policy.class, GroupReplies.Changed.class));
    }

    private static Route post(String verb, String action, String summary, Route.Resource resource) {
        return Route.change(
                HttpMethod.POST,
                GROUP + verb,
                Permission.onGroup(AclOperation.ALTER_CONFIGS),
                action,
                summary,
                resource);
    }

    private Route.Resource atCoordinator(Route.Resource resource) {
        return coordinators.at((request, here) -> resource.answer(request));
    }

    private CompletableFuture<Reply> seek(Request request) {
        GroupRequests.Seek body = request.body(GroupRequests.Seek.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        checkSees(request, body.topics());
        return parts.get()
                .seeking()
                .seek(groupOf(request), body, request.rights(), by)
                .thenApply(Reply::json);
    }

    private CompletableFuture<Reply> pause(Request request) {
        GroupRequests.Pause body = request.body(GroupRequests.Pause.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        checkSees(request, body.topics());
        return parts.get()
                .pausing()
                .pause(groupOf(request), GroupRequests.named(body.topics()), by)
                .thenApply(Reply::json);
    }

    private CompletableFuture<Reply> resume(Request request) {
        GroupRequests.Pause body = request.body(GroupRequests.Pause.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        return GroupAdmin.resume(groupOf(request), GroupRequests.named(body.topics()), by)
                .thenApply(change -> Reply.json(Pausing.reply(change, true, by)));
    }

    private CompletableFuture<Reply> policy(Request request) {
        GroupRequests.Policy body = request.body(GroupRequests.Policy.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        List<String> topics = body.allowedTopics();
        List<String> tags = body.allowedTags();
        return GroupAdmin.setPolicy(
                        groupOf(request),
                        topics == null ? null : Set.copyOf(topics),
                        tags == null ? null : Set.copyOf(tags),
                        body.minMembers(),
                        by)
                .thenApply(change -> Reply.json(Pausing.reply(change, true, by)));
    }

    private CompletableFuture<Reply> delete(Request request) {
        Auditor by = request.auditor(request.queryFlag("dryRun"), request.query("cluster"));
        String groupId = request.argument("group");
        return parts.get()
                .here()
                .groups()
                .delete(groupId, by.isDryRun())
                .thenCompose(offsets -> by.made(List.of(new Deed(GroupAdmin.DELETE, groupId, "")))
                        .thenCompose(recorded -> GroupAdmin.forgetDeleted(List.of(groupId), by))
                        .thenApply(forgotten -> Reply.json(new GroupReplies.Deleted(groupId, offsets, by.isDryRun()))));
    }

    /** The answer would tell whether they exist. */
    private static void checkSees(Request request, @Nullable List<String> topics) {
        GroupRequests.named(topics)
                .forEach(topic -> request.rights().require(AclOperation.DESCRIBE, ResourceType.TOPIC, topic));
    }

    private static String groupOf(Request request) {
        String groupId = request.argument("group");
        GroupAdmin.checkId(groupId);
        return groupId;
    }
}
