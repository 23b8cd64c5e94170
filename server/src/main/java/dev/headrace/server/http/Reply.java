package dev.headrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An HTTP response. Its body is on the heap, so a reply that is never sent needs no release. */
public final class Reply {
    private static final String JSON = "application/json";
    private static final String CHALLENGE = "Basic realm=\"Headrace\", charset=\"UTF-8\"";

    private final HttpResponseStatus status;
    private final Map<String, String> headers;
    private final Supplier<String> body;
    private final boolean relayed;
    /** What the body is written from, if that is known. */
    private final @Nullable Record value;

    private Reply(HttpResponseStatus status, Map<String, String> headers, Supplier<String> body) {
        this(status, headers, body, false, null);
    }

    private Reply(
            HttpResponseStatus status,
            Map<String, String> headers,
            Supplier<String> body,
            boolean relayed,
            @Nullable Record value) {
        this.value = value;
        this.relayed = relayed;
        this.status = status;
        this.headers = headers;
        this.body = body;
    }

    public static Reply ok(String contentType, String body) {
        return new Reply(HttpResponseStatus.OK, Map.of("content-type", contentType), () -> body);
    }

    public static Reply text(String body) {
        return ok("text/plain; charset=utf-8", body);
    }

    /** An immutable record. It is written later, on the HTTP worker, so any thread may call this. */
    public static Reply json(Record value) {
        return new Reply(
                HttpResponseStatus.OK, Map.of("content-type", JSON), () -> Json.write(value) + "\n", false, value);
    }

    /** JSON that has been written already. */
    public static Reply jsonText(String json) {
        return ok(JSON, json + "\n");
    }

    /** A problem that its status says all about, and whose code is the name of that status. */
    static Reply problem(HttpResponseStatus status, String detail) {
        String code = status.reasonPhrase().toUpperCase(Locale.ROOT).replaceAll("[ -]", "_");
        return problem(new Problem(status, code, detail));
    }

    static Reply problem(Problem problem) {
        var reply =
                new Reply(problem.status(), Map.of("content-type", "application/problem+json"), () -> write(problem));
        return problem.status().equals(HttpResponseStatus.UNAUTHORIZED)
                ? reply.withHeader("www-authenticate", CHALLENGE)
                : reply;
    }

    /** For a bug, which the caller has logged. */
    static Reply failed() {
        return problem(HttpResponseStatus.INTERNAL_SERVER_ERROR, "The request failed; the node's log says why.");
    }

    /** By hand, because a failing probe is answered on an event loop, which must not wait for a mapper to load. */
    private static String write(Problem problem) {
        var json = new StringBuilder("{\"type\":\"about:blank\",\"title\":")
                .append(quoted(problem.status().reasonPhrase()))
                .append(",\"status\":")
                .append(problem.status().code())
                .append(",\"code\":")
                .append(quoted(problem.code()))
                .append(",\"detail\":")
                .append(quoted(problem.getMessage()));
        problem.members()
                .forEach((name, value) ->
                        json.append(',').append(quoted(name)).append(':').append(Json.write(value)));
        return json.append("}\n").toString();
    }

    private static String quoted(String text) {
        return "\"" + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + "\"";
    }

    /** Another node's reply. If the call belongs in the audit log, that node has seen to it. */
    static Reply relayed(HttpResponseStatus status, Map<String, String> headers, Supplier<String> body) {
        return new Reply(status, headers, body, true, null);
    }

    boolean wasRelayed() {
        return relayed;
    }

    boolean couldBe(Class<? extends Record> type) {
        return value == null || type.isInstance(value);
    }

    /** A browser answers a challenge for Basic with a dialog of its own, over the page's form. */
    Reply withoutDialog() {
        return status.equals(HttpResponseStatus.UNAUTHORIZED)
                ? withHeader("www-authenticate", "Bearer realm=\"Headrace\"")
                : this;
    }

    public boolean isUnavailable() {
        return status.equals(HttpResponseStatus.SERVICE_UNAVAILABLE);
    }

    HttpResponseStatus status() {
        return status;
    }

    Map<String, String> headers() {
        return headers;
    }

    String body() {
        return body.get();
    }

    Reply withHeader(String name, String value) {
        var all = new HashMap<>(headers);
        all.put(name, value);
        return new Reply(status, all, body);
    }

    /** The same reply, with its body written out on this thread. */
    Reply written() {
        String text = body.get();
        return new Reply(status, headers, () -> text);
    }

    FullHttpResponse toResponse(boolean headersOnly) {
        byte[] bytes = body.get().getBytes(UTF_8);
        var response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, status, headersOnly ? Unpooled.EMPTY_BUFFER : Unpooled.wrappedBuffer(bytes));
        headers.forEach(response.headers()::set);
        response.headers()
                .setInt(HttpHeaderNames.CONTENT_LENGTH, bytes.length)
                .set(HttpHeaderNames.CACHE_CONTROL, HttpHeaderValues.NO_STORE)
                .set("x-content-type-options", "nosniff");
        return response;
    }
}
