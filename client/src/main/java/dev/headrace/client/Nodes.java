package dev.headrace.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Sends each request to one node, and stays with that node until it gives no verdict. Any node answers any call. The
 * bootstrap addresses are never forgotten, since they may outlive all the nodes that were learned. Any thread may call.
 */
final class Nodes {
    private static final int UNAUTHORIZED = 401;

    private static final class Unauthorized extends ClaimedGroupException {
        private static final long serialVersionUID = 1;

        private final transient @Nullable String authorization;

        Unauthorized(String code, String detail, @Nullable String authorization) {
            super(code, detail + " Check the settings security.protocol and sasl.*.");
            this.authorization = authorization;
        }
    }

    private final HttpClient http;
    private final Login login;
    private final List<URI> bootstrap;
    private List<URI> known;
    private URI current;

    Nodes(HttpClient http, List<URI> bootstrap, Login login) {
        this.login = login;
        this.http = http;
        this.bootstrap = bootstrap;
        this.known = bootstrap;
        this.current = bootstrap.get(0);
    }

    /** Empty for a host that the JDK's client cannot name, such as one with an underscore. */
    static Optional<URI> address(String scheme, String host, int port) {
        try {
            return Optional.of(new URI(scheme, null, host, port, null, null, null));
        } catch (URISyntaxException unusable) {
            return Optional.empty();
        }
    }

    synchronized void learn(List<URI> live) {
        known = Stream.concat(live.stream(), bootstrap.stream()).distinct().toList();
    }

    private synchronized URI current() {
        return current;
    }

    private synchronized void moveOnFrom(URI failed) {
        // Calls that fail together must move on by one node, not by one each.
        if (current.equals(failed)) {
            current = known.get((known.indexOf(failed) + 1) % known.size());
        }
    }

    /** One attempt. An empty body is not sent. */
    Json call(String method, String path, Map<String, ?> body, long timeoutMs) {
        try {
            return call(method, path, body, timeoutMs, login.authorization(this, timeoutMs));
        } catch (Unauthorized first) {
            if (!login.hasAnotherAfter(first.authorization)) {
                throw first;
            }
            // The node has done nothing, and has just shown that it answers.
            return call(method, path, body, timeoutMs, login.authorization(this, timeoutMs));
        }
    }

    /** The same, with this value for the Authorization header, or none. */
    Json call(String method, String path, Map<String, ?> body, long timeoutMs, @Nullable String authorization) {
        URI node = current();
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(node + path)).timeout(Duration.ofMillis(timeoutMs));
        if (authorization != null) {
            request.header("Authorization", authorization);
        }
        if (body.isEmpty()) {
            request.method(method, HttpRequest.BodyPublishers.noBody());
        } else {
            request.header("Content-Type", "application/json")
                    .method(method, HttpRequest.BodyPublishers.ofString(Json.write(body)));
        }
        try {
            return verdict(send(request.build(), timeoutMs), authorization);
        } catch (UnansweredException e) {
            moveOnFrom(node);
            if (Tls.isAboutACertificate(e)) {
                throw new ClaimedGroupException(
                        "UNTRUSTED_CERTIFICATE",
                        node.getAuthority() + ": " + e.getMessage() + ". Check the settings ssl.truststore.* and"
                                + " ssl.keystore.*, and that the node's certificate has this name.");
            }
            throw new UnansweredException(node.getAuthority() + ": " + e.getMessage(), e);
        }
    }

    private HttpResponse<String> send(HttpRequest request, long timeoutMs) {
        // The request's own timeout ends with the reply's headers, and a node can fall silent after those.
        Future<HttpResponse<String>> reply = http.sendAsync(request, HttpResponse.BodyHandlers.ofString(UTF_8));
        try {
            return reply.get(timeoutMs, TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw new UnansweredException(String.valueOf(e.getCause()), e);
        } catch (java.util.concurrent.TimeoutException e) {
            throw new UnansweredException("No reply within " + timeoutMs + " ms.", e);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } finally {
            reply.cancel(true);
        }
    }

    private static Json verdict(HttpResponse<String> reply, @Nullable String authorization) {
        Json json = Json.parse(reply.body());
        int status = reply.statusCode();
        if (status == 200) {
            return json;
        }
        String detail = json.text("detail");
        if (status == 429 || status >= 500) {
            throw new UnansweredException(detail);
        }
        String code = json.text("code");
        if (status == UNAUTHORIZED) {
            throw new Unauthorized(code, detail, authorization);
        }
        throw switch (code) {
            case AlreadyClaimedException.CODE -> new AlreadyClaimedException(detail, json.text("holder"));
            case GroupNotOpenException.CODE -> new GroupNotOpenException(detail);
            default -> new ClaimedGroupException(code, detail);
        };
    }
}
