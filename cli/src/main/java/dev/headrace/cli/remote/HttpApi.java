package dev.headrace.cli.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.cli.terminal.Address;
import dev.headrace.cli.terminal.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Calls {@code /api/v1} on the first server that can answer. A change is never sent twice. */
public final class HttpApi {
    private static final int CONNECT_TIMEOUT_MS = 3_000;

    /** A larger reply counts as no answer. */
    private static final int MAX_REPLY_BYTES = 32 << 20;

    /** A node of a later release may say more. */
    private static final ObjectMapper MAPPER =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    /** A reply as it came, and as this release understands it. */
    public record Answer<T>(JsonNode json, T value) {}

    private final List<Address> servers;
    private final int timeoutMs;
    private final Access access;

    HttpApi(List<Address> servers, Duration timeout, Access access) {
        this.access = access;
        this.servers = servers;
        this.timeoutMs = (int) timeout.toMillis();
    }

    /** The same, with further servers to try before and after the given ones. */
    public HttpApi between(List<Address> first, List<Address> last) {
        return new HttpApi(
                Stream.of(first, servers, last).flatMap(List::stream).distinct().toList(),
                Duration.ofMillis(timeoutMs),
                access);
    }

    /** The path of a node that a user has named. */
    public static String node(String name) {
        if (name.isBlank()) {
            throw Failure.usage("NODE is empty. Give an id or an address from 'headrace node list'.");
        }
        return "/nodes/" + encode(name);
    }

    /** Text as a segment of a path, or as the value of a parameter. */
    public static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    public <T> Answer<T> get(String path, Class<T> type) {
        return call("GET", path, null, type);
    }

    /** The body is a record or a map. */
    public <T> Answer<T> post(String path, Object body, Class<T> type) {
        return call("POST", path, body, type);
    }

    public <T> Answer<T> put(String path, Object body, Class<T> type) {
        return call("PUT", path, body, type);
    }

    public <T> Answer<T> delete(String path, Class<T> type) {
        return call("DELETE", path, null, type);
    }

    private <T> Answer<T> call(String method, String path, @Nullable Object body, Class<T> type) {
        var problems = new ArrayList<String>();
        boolean reached = false;
        for (Address server : servers) {
            try {
                return ask(server, method, "/api/v1" + path, body, type);
            } catch (Refused e) {
                if (servers.size() == 1 || !e.leavesOthersToAsk(method.equals("GET"))) {
                    throw e;
                }
                reached = true;
                problems.add(server + " (" + e.getMessage() + ")");
            } catch (IOException e) {
                reached |= e instanceof SSLException;
                problems.add(server + " (" + describe(e) + ")");
            }
        }
        String tried = String.join(" or ", problems);
        throw Failure.of(
                reached
                        ? "No answer from " + tried + "."
                        : "Cannot reach " + tried
                                + ". Start a node with 'headrace start', or give its client port with --server HOST:PORT.");
    }

    /** After an {@link IOException} nothing has been changed. */
    private <T> Answer<T> ask(Address server, String method, String path, @Nullable Object body, Class<T> type)
            throws IOException {
        boolean changes = !method.equals("GET");
        byte[] content = body == null ? new byte[0] : MAPPER.writeValueAsBytes(body);
        HttpURLConnection http = open(server, method, path);
        if (changes) {
            http.setDoOutput(true);
            http.setRequestProperty("Content-Type", "application/json");
            // Unless it streams, the JDK silently sends a request again when the reply is cut off.
            http.setFixedLengthStreamingMode(content.length);
        }
        http.connect();
        try {
            if (changes) {
                http.getOutputStream().write(content);
            }
            JsonNode json = reply(http);
            return new Answer<>(json, MAPPER.treeToValue(json, type));
        } catch (IOException e) {
            // A node that refuses a client's certificate says so only now, and has not read the request.
            if (changes && !(e instanceof SSLHandshakeException)) {
                throw Failure.of(
                        "The outcome is unknown: " + server + " did not confirm the change (" + describe(e)
                                + "). Check 'headrace cluster status', and repeat the command.",
                        e);
            }
            throw e;
        } finally {
            http.disconnect();
        }
    }

    private HttpURLConnection open(Address server, String method, String path) throws IOException {
        // Straight to the node, as the Kafka protocol goes.
        var http = (HttpURLConnection) URI.create((access.tls() == null ? "http://" : "https://") + server + path)
                .toURL()
                .openConnection(Proxy.NO_PROXY);
        if (access.tls() != null) {
            ((HttpsURLConnection) http)
                    .setSSLSocketFactory(access.tls().context().getSocketFactory());
        }
        if (access.login() != null) {
            http.setRequestProperty("Authorization", access.login().authorization());
        }
        http.setRequestMethod(method);
        http.setRequestProperty("User-Agent", "headrace-cli");
        // A connection that was kept may have died since, which would pass for an unknown outcome.
        http.setRequestProperty("Connection", "close");
        http.setInstanceFollowRedirects(false);
        http.setConnectTimeout(Math.min(CONNECT_TIMEOUT_MS, timeoutMs));
        http.setReadTimeout(timeoutMs);
        return http;
    }

    private JsonNode reply(HttpURLConnection http) throws IOException {
        int status = http.getResponseCode();
        if (status == HttpURLConnection.HTTP_OK && "application/json".equals(http.getContentType())) {
            return read(http.getInputStream());
        }
        if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
            throw unauthorized(http.getErrorStream());
        }
        InputStream problem = http.getErrorStream();
        if (problem == null || !"application/problem+json".equals(http.getContentType())) {
            throw new IOException("it does not answer as Headrace does");
        }
        JsonNode json = read(problem);
        if (json.path("code").asText().equals("TLS_REQUIRED")) {
            throw new ShutOut("This port speaks only TLS. Add --tls, or --tls-ca FILE for an authority of your own.");
        }
        throw new Refused(status, json);
    }

    /** The JDK keeps back the body of a 401 to a request that it has streamed. */
    private ShutOut unauthorized(@Nullable InputStream problem) throws IOException {
        Login login = access.login();
        if (login == null) {
            return new ShutOut("This cluster requires a login. Give --login NAME, or --token-file FILE.");
        }
        String failed = "The login failed.";
        return new ShutOut(
                (problem == null ? failed : read(problem).path("detail").asText(failed)) + " " + login.remedy());
    }

    /** Throws {@link ShutOut} if the first server says that it wants what is missing. Any other outcome says nothing. */
    void checkAccess(boolean hasLogin) {
        try {
            ask(servers.get(0), "GET", hasLogin ? "/healthz" : "/api/v1/whoami", null, JsonNode.class);
        } catch (IOException | Refused inconclusive) {
            // It may be Apache Kafka, or a listener without HTTP.
        }
    }

    private static JsonNode read(InputStream in) throws IOException {
        byte[] body = in.readNBytes(MAX_REPLY_BYTES + 1);
        if (body.length > MAX_REPLY_BYTES) {
            throw new IOException("its reply is larger than " + MAX_REPLY_BYTES + " bytes");
        }
        JsonNode json = MAPPER.readTree(body);
        if (!json.isObject()) {
            throw new IOException("it does not answer as Headrace does");
        }
        return json;
    }

    private String describe(IOException failure) {
        String ofTls = Tls.explain(failure);
        if (ofTls != null) {
            return ofTls;
        }
        if (failure instanceof UnknownHostException) {
            return "no such host";
        }
        if (failure instanceof SocketTimeoutException) {
            return "no answer in time; --timeout is " + timeoutMs / 1000 + " s";
        }
        return failure instanceof JsonProcessingException
                ? "its reply is malformed"
                : String.valueOf(failure.getMessage());
    }
}
