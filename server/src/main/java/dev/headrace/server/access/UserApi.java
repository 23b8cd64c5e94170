package dev.headrace.server.access;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.login.User;
import dev.headrace.cluster.login.UserAdmin;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.server.api.Permission;
import dev.headrace.server.http.Problem;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Request;
import dev.headrace.server.http.Route;
import dev.headrace.server.http.Serving;
import io.netty.handler.codec.http.HttpMethod;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The routes that show and change users, and the permission that each needs. Any thread may call it.
 *
 * @param hashing where passwords are hashed, which is slow on purpose
 */
public record UserApi(Serving<Cluster> cluster, Executor hashing) {
    private static final String USERS = Route.API + "/users";
    private static final int MAX_PASSWORD_CHARS = 1024;

    /** Someone who logs in with a password. */
    public record Listed(String name, boolean superUser, List<String> mechanisms) {}

    /** In the order of their names. Until logins are required, they have no effect on who gets in. */
    public record Listing(boolean loginsRequired, List<Listed> users) {}

    /** It replaces the old one for every mechanism. */
    public record Password(
            String password, boolean dryRun, @Nullable String cluster) {
        public Password {
            if (password.isEmpty() || password.length() > MAX_PASSWORD_CHARS) {
                throw Problem.badRequest("The field 'password' takes 1 to " + MAX_PASSWORD_CHARS + " characters.")
                        .with("field", "password");
            }
        }

        @Override
        public String toString() {
            return "[password]";
        }
    }

    /** The user that was made, changed or deleted. */
    public record Changed(String user, boolean existed, boolean dryRun) {}

    public List<Route> routes() {
        Permission alter = Permission.onCluster(AclOperation.ALTER);
        return List.of(
                Route.get(USERS, Permission.onCluster(AclOperation.DESCRIBE), "The users", request -> list())
                        .giving(Listing.class),
                Route.change(
                                HttpMethod.PUT,
                                USERS + "/{user}",
                                alter,
                                UserAdmin.SET,
                                "Make a user, or change its password",
                                this::set)
                        .shaped(Password.class, Changed.class),
                Route.change(
                                HttpMethod.DELETE,
                                USERS + "/{user}",
                                alter,
                                UserAdmin.DELETE,
                                "Delete a user, and end its connections",
                                UserApi::delete)
                        .withQuery("dryRun", "cluster")
                        .giving(Changed.class));
    }

    private CompletableFuture<Reply> list() {
        ClusterImage image = cluster.get().image();
        return completedFuture(Reply.json(new Listing(
                image.logins().required(),
                image.logins().users().stream()
                        .map(user -> new Listed(
                                user.name(),
                                Rights.isSuperUser(image, user.principal().toString()),
                                user.credentials().stream()
                                        .map(each -> each.mechanism().mechanismName())
                                        .sorted()
                                        .toList()))
                        .toList())));
    }

    private CompletableFuture<Reply> set(Request request) {
        Password body = request.body(Password.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        String name = request.argument("user");
        boolean existed = by.image().logins().user(name) != null;
        if (!existed && !UserAdmin.canLogIn(name)) {
            throw Problem.badRequest(UserAdmin.NAME_ADVICE);
        }
        return completedFuture(body.password())
                .thenComposeAsync(password -> admin().setPassword(name, password, by), hashing)
                .thenApply(outcome -> {
                    outcome.require();
                    return Reply.json(new Changed(name, existed, by.isDryRun()));
                });
    }

    private static CompletableFuture<Reply> delete(Request request) {
        Auditor by = request.auditor(request.queryFlag("dryRun"), request.query("cluster"));
        String name = request.argument("user");
        User user = by.image().logins().user(name);
        if (user == null) {
            throw new Refusal(
                    Errors.RESOURCE_NOT_FOUND, "There is no user " + Text.quote(name) + ". See 'headrace user list'.");
        }
        List<Byte> all =
                user.credentials().stream().map(each -> each.mechanism().type()).toList();
        return admin().alter(name, List.of(), all, by).thenApply(outcome -> {
            outcome.require();
            return Reply.json(new Changed(name, true, by.isDryRun()));
        });
    }

    private static UserAdmin admin() {
        return new UserAdmin(new SecureRandom());
    }
}
