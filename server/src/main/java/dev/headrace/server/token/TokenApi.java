package dev.headrace.server.token;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.login.User;
import dev.headrace.server.api.Permission;
import dev.headrace.server.http.Problem;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Request;
import dev.headrace.server.http.Route;
import dev.headrace.server.http.Serving;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/** The routes that issue and revoke tokens, and the one that tells callers who they are. Any thread may call it. */
public record TokenApi(Serving<TokenIssuer> issuer) {
    private static final String TOKENS = Route.API + "/tokens";
    private static final String REVOKE = "token.revoke";
    private static final long DEFAULT_LIFETIME_SECONDS = 900;
    private static final long MAX_LIFETIME_SECONDS = TokenIssuer.MAX_TOKEN_LIFETIME_MS / 1000;

    record Identity(String principal) {}

    record Wanted(@Nullable Long lifetimeSeconds) {
        Wanted {
            if (lifetimeSeconds != null && (lifetimeSeconds < 1 || lifetimeSeconds > MAX_LIFETIME_SECONDS)) {
                throw Problem.badRequest("The field 'lifetimeSeconds' takes 1 to " + MAX_LIFETIME_SECONDS + ".")
                        .with("field", "lifetimeSeconds");
            }
        }
    }

    record Revocation(boolean dryRun, @Nullable String cluster) {}

    record Revoked(boolean dryRun) {}

    public List<Route> routes() {
        return List.of(
                Route.get(Route.API + "/whoami", Permission.LOGGED_IN, "The caller's principal", TokenApi::whoAmI)
                        .giving(Identity.class),
                Route.work(
                                HttpMethod.POST,
                                TOKENS,
                                Permission.LOGGED_IN,
                                "Exchange a password for a short-lived token",
                                this::issue)
                        .shaped(Wanted.class, TokenIssuer.Issued.class),
                Route.change(
                                HttpMethod.POST,
                                TOKENS + "/revoke",
                                Permission.onCluster(AclOperation.ALTER),
                                REVOKE,
                                "End every token that the cluster has issued",
                                this::revoke)
                        .shaped(Revocation.class, Revoked.class));
    }

    private static CompletableFuture<Reply> whoAmI(Request request) {
        return CompletableFuture.completedFuture(
                Reply.json(new Identity(request.caller().principal().toString())));
    }

    private CompletableFuture<Reply> issue(Request request) {
        Wanted wanted = request.body(Wanted.class);
        TokenIssuer serving = issuer.get();
        User user = request.passwordHolder();
        if (user == null) {
            // A token that could buy the next would never end.
            throw new Problem(
                    HttpResponseStatus.CONFLICT,
                    "PASSWORD_REQUIRED",
                    "A token is issued only for a password, to a user of this cluster. Log in with Basic.");
        }
        return serving.issue(user, Objects.requireNonNullElse(wanted.lifetimeSeconds(), DEFAULT_LIFETIME_SECONDS))
                .thenApply(Reply::json);
    }

    private CompletableFuture<Reply> revoke(Request request) {
        Revocation body = request.body(Revocation.class);
        TokenIssuer serving = issuer.get();
        return request.auditor(body.dryRun(), body.cluster())
                .carryOut(new Deed(REVOKE, "", ""), image -> serving.nextKey(image.logins(), true))
                .thenApply(outcome -> {
                    outcome.require();
                    return Reply.json(new Revoked(body.dryRun()));
                });
    }
}
