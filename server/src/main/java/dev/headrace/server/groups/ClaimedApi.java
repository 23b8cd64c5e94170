package dev.headrace.server.groups;

import dev.headrace.coordinator.claimed.Answers;
import dev.headrace.coordinator.claimed.ClaimRefusal;
import dev.headrace.coordinator.claimed.ClaimedGroups;
import dev.headrace.coordinator.claimed.Requests.ClaimRequest;
import dev.headrace.coordinator.claimed.Requests.Commit;
import dev.headrace.coordinator.claimed.Requests.Heartbeat;
import dev.headrace.coordinator.claimed.Requests.Registration;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.Text;
import dev.headrace.server.api.Caller;
import dev.headrace.server.api.Permission;
import dev.headrace.server.http.Problem;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Request;
import dev.headrace.server.http.Route;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;

/** The routes of claimed groups. They are a consumer's work and administer nothing, so none is in the audit log. */
public final class ClaimedApi {
    private static final String MEMBER = "/members/{member}";
    private static final String CLAIM = "/claims/{topic}/{partition}";

    private interface Call {
        CompletableFuture<Reply> answer(ClaimedGroups groups, String groupId, Request request);
    }

    private final Coordinators coordinators;

    public ClaimedApi(Coordinators coordinators) {
        this.coordinators = coordinators;
    }

    public List<Route> routes() {
        return List.of(
                route(HttpMethod.PUT, MEMBER, "Register a member of a claimed group", ClaimedApi::register)
                        .shaped(Registration.class, Answers.Registered.class),
                route(
                                HttpMethod.POST,
                                MEMBER + "/heartbeat",
                                "Renew a member's session and hear the news",
                                ClaimedApi::heartbeat)
                        .shaped(Heartbeat.class, Answers.News.class),
                route(HttpMethod.DELETE, MEMBER, "Leave, and release every claim", ClaimedApi::leave)
                        .shaped(NoFields.class, NoFields.class),
                route(HttpMethod.GET, "/partitions", "A claimed group's holders and offsets", ClaimedApi::overview)
                        .giving(Answers.Overview.class),
                route(HttpMethod.PUT, CLAIM, "Claim a partition", ClaimedApi::claim)
                        .shaped(ClaimRequest.class, Answers.Granted.class),
                route(HttpMethod.POST, CLAIM + "/commit", "Commit a claimed partition's offset", ClaimedApi::commit)
                        .shaped(Commit.class, NoFields.class),
                route(HttpMethod.DELETE, CLAIM, "Release a claim", ClaimedApi::release)
                        .withQuery("member", "token")
                        .shaped(NoFields.class, NoFields.class));
    }

    private Route route(HttpMethod method, String path, String summary, Call call) {
        Permission permission =
                Permission.onGroup(method.equals(HttpMethod.GET) ? AclOperation.DESCRIBE : AclOperation.READ);
        Route.Resource resource = coordinators.at((request, here) -> CompletableFuture.completedFuture(request)
                .thenCompose(same -> call.answer(
                        here.claimed().as(request.caller().principal().toString(), request.rights()),
                        request.argument("group"),
                        request))
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(withDetails(failure))));
        return Route.work(method, Route.API + "/groups/{group}" + path, permission, summary, resource);
    }

    private static CompletableFuture<Reply> register(ClaimedGroups groups, String groupId, Request request) {
        Caller caller = request.caller();
        var client = new ClientIdentity(
                request.argument("member"),
                caller.address().toString(),
                caller.principal().toString());
        return groups.register(groupId, client, request.body(Registration.class))
                .thenApply(Reply::json);
    }

    private static CompletableFuture<Reply> heartbeat(ClaimedGroups groups, String groupId, Request request) {
        return groups.heartbeat(
                        groupId,
                        request.argument("member"),
                        request.body(Heartbeat.class),
                        request.caller().listener())
                .thenApply(Reply::json);
    }

    private static CompletableFuture<Reply> leave(ClaimedGroups groups, String groupId, Request request) {
        request.body(NoFields.class);
        return done(groups.leave(groupId, request.argument("member")));
    }

    private static CompletableFuture<Reply> overview(ClaimedGroups groups, String groupId, Request request) {
        return groups.overview(groupId).thenApply(Reply::json);
    }

    private static CompletableFuture<Reply> claim(ClaimedGroups groups, String groupId, Request request) {
        return groups.claim(groupId, partitionOf(request), request.body(ClaimRequest.class))
                .thenApply(Reply::json);
    }

    private static CompletableFuture<Reply> commit(ClaimedGroups groups, String groupId, Request request) {
        return done(groups.commit(groupId, partitionOf(request), request.body(Commit.class)));
    }

    private static CompletableFuture<Reply> release(ClaimedGroups groups, String groupId, Request request) {
        request.body(NoFields.class);
        String memberId = request.query("member");
        long token = request.queryNumber("token", -1, 0, Long.MAX_VALUE);
        if (memberId == null || token < 0) {
            throw Problem.badRequest("Name the claim to release with the parameters member and token.");
        }
        return done(groups.release(groupId, partitionOf(request), memberId, token));
    }

    private record NoFields() {}

    private static TopicPartition partitionOf(Request request) {
        String index = request.argument("partition");
        if (!index.matches("[0-9]{1,9}")) {
            throw Problem.badRequest("Name the partition by its number, not " + Text.quote(index) + ".");
        }
        return new TopicPartition(request.argument("topic"), Integer.parseInt(index));
    }

    private static CompletableFuture<Reply> done(CompletableFuture<?> call) {
        return call.thenApply(nothing -> Reply.jsonText("{}"));
    }

    private static Throwable withDetails(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (!(cause instanceof ClaimRefusal refusal)) {
            return failure;
        }
        var problem = new Problem(Problem.of(refusal).status(), refusal.code(), refusal.getMessage());
        for (Map.Entry<String, String> detail : refusal.details().entrySet()) {
            problem = problem.with(detail.getKey(), detail.getValue());
        }
        return problem;
    }
}
