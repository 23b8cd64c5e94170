package dev.headrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.login.User;
import dev.headrace.server.api.Caller;
import dev.headrace.server.login.Authenticator;
import dev.headrace.server.login.TokenValidator;
import dev.headrace.server.login.Verdict;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the Authorization header. A request without one keeps the caller of its connection, whom the route then judges.
 * Nothing is remembered for a connection, since a proxy sends the requests of many users over one. Nothing blocks.
 */
public final class HttpLogins {
    public static final String LOGIN_FAILED = "LOGIN_FAILED";

    private static final Set<HttpMethod> READS = Set.of(HttpMethod.GET, HttpMethod.HEAD);

    private final Supplier<ClusterImage> images;
    private final BooleanSupplier caughtUp;
    private final Authenticator authenticator;
    private final TokenValidator tokens;

    /**
     * @param images gives one that is not formed while the node cannot tell whether logins are required
     * @param caughtUp whether they have all that was committed before the node started
     */
    public HttpLogins(
            Supplier<ClusterImage> images,
            BooleanSupplier caughtUp,
            Authenticator authenticator,
            TokenValidator tokens) {
        this.images = images;
        this.caughtUp = caughtUp;
        this.authenticator = authenticator;
        this.tokens = tokens;
    }

    CompletableFuture<Received> admit(Received received) {
        if (!caughtUp.getAsBoolean() && !READS.contains(received.head().method())) {
            // Its caller would be judged by old users and rights, and the change made in the present cluster.
            throw new Problem(
                    HttpResponseStatus.SERVICE_UNAVAILABLE,
                    Problem.NOT_READY,
                    "This node is starting, and takes no change until it has caught up with its cluster. Ask another"
                            + " node, or start those that are down.");
        }
        List<String> headers = received.head().headers().getAll(HttpHeaderNames.AUTHORIZATION);
        if (headers.isEmpty()) {
            return completedFuture(received);
        }
        ClusterImage image = images.get();
        if (!image.isFormed()) {
            throw Problem.notReady();
        }
        if (image.logins().users().isEmpty()) {
            // It may be meant for a proxy in front of this open cluster. With a user, clients can begin to log in.
            return completedFuture(received);
        }
        String[] parts = headers.get(0).split(" +", 2);
        if (headers.size() == 1 && parts.length == 2) {
            if (parts[0].equalsIgnoreCase("Basic")) {
                return withPassword(received, parts[1], image);
            }
            if (parts[0].equalsIgnoreCase("Bearer")) {
                return authenticator.checkToken(parts[1], tokens).thenApply(verdict -> after(verdict, received, null));
            }
        }
        throw failed("send one Authorization header, with Basic or Bearer");
    }

    private CompletableFuture<Received> withPassword(Received received, String encoded, ClusterImage image) {
        String[] pair;
        try {
            pair = new String(Base64.getDecoder().decode(encoded), UTF_8).split(":", 2);
        } catch (IllegalArgumentException notBase64) {
            pair = new String[0];
        }
        if (pair.length != 2) {
            throw failed("after Basic, send NAME:PASSWORD in Base64");
        }
        // As before the check, so that an old password cannot buy a token that is good for the new one.
        User user = image.logins().user(pair[0]);
        return authenticator
                .checkPassword(pair[0], pair[1], received.caller().address())
                .thenApply(verdict -> after(verdict, received, user));
    }

    private static Received after(Verdict verdict, Received received, @Nullable User passwordHolder) {
        if (verdict instanceof Verdict.Accepted accepted) {
            Caller before = received.caller();
            var caller = new Caller(accepted.identity().principal(), before.address(), before.listener());
            return new Received(received.head(), received.body(), caller, false, passwordHolder);
        }
        if (verdict instanceof Verdict.Busy busy) {
            throw new Problem(
                    HttpResponseStatus.TOO_MANY_REQUESTS,
                    "TOO_MANY_REQUESTS",
                    "The login was not judged: " + busy.reason() + ".");
        }
        throw failed(((Verdict.Refused) verdict).reason());
    }

    private static Problem failed(String reason) {
        return new Problem(HttpResponseStatus.UNAUTHORIZED, LOGIN_FAILED, "The login failed: " + reason + ".");
    }
}
