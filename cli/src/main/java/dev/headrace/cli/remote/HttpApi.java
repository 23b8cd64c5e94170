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

/** Reads {@code /api/v1} from the first server that can answer. */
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

    HttpApi(List<Address> servers, Duration timeout) {
        this.servers = servers;
        this.timeoutMs = (int) timeout.toMillis();
    }

    /** The path of a node that a user has named. */
    public static String node(String name) {
        if (name.isBlank()) {
            throw Failure.usage("NODE is empty. Give an id or an address from 'headrace node list'.");
        }
        return "/nodes/" + URLEncoder.encode(name, UTF_8).replace("+", "%20");
    }

    public <T> Answer<T> get(String path, Class<T> type) {
        var problems = new ArrayList<String>();
        boolean reached = false;
        for (Address server : servers) {
            try {
                JsonNode json = fetch(server, "/api/v1" + path);
                return new Answer<>(json, MAPPER.treeToValue(json, type));
            } catch (Declined e) {
                if (servers.size() == 1) {
                    throw Failure.of(String.valueOf(e.getMessage()), e);
                }
                reached = true;
                problems.add(server + " (" + e.getMessage() + ")");
            } catch (IOException e) {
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

    private JsonNode fetch(Address server, String path) throws IOException {
        // Straight to the node, as the Kafka protocol goes.
        var http = (HttpURLConnection)
                URI.create("http://" + server + path).toURL().openConnection(Proxy.NO_PROXY);
        try {
            http.setInstanceFollowRedirects(false);
            http.setConnectTimeout(Math.min(CONNECT_TIMEOUT_MS, timeoutMs));
            http.setReadTimeout(timeoutMs);
            int status = http.getResponseCode();
            if (status == HttpURLConnection.HTTP_OK && "application/json".equals(http.getContentType())) {
                return read(http.getInputStream());
            }
            InputStream problem = http.getErrorStream();
            if (problem == null || !"application/problem+json".equals(http.getContentType())) {
                throw new IOException("it does not answer as Headrace does");
            }
            String detail = read(problem).path("detail").asText("HTTP status " + status);
            if (status == HttpURLConnection.HTTP_BAD_REQUEST || status == HttpURLConnection.HTTP_NOT_FOUND) {
                throw Failure.of(detail);
            }
            throw new Declined(detail);
        } finally {
            http.disconnect();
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

    /** This node cannot answer, but another might. */
    private static final class Declined extends IOException {
        Declined(String detail) {
            super(detail);
        }
    }
}
