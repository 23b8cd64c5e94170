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
import java.util.Map;

/** An HTTP response. Its body is on the heap, so a reply that is never sent needs no release. */
public record Reply(HttpResponseStatus status, Map<String, String> headers, String body) {
    public static Reply ok(String contentType, String body) {
        return new Reply(HttpResponseStatus.OK, Map.of("content-type", contentType), body);
    }

    public static Reply text(String body) {
        return ok("text/plain; charset=utf-8", body);
    }

    /** An error in the form of RFC 9457. The detail names the cause and the remedy. */
    public static Reply problem(HttpResponseStatus status, String detail) {
        String body = "{\"type\":\"about:blank\",\"title\":\"" + status.reasonPhrase() + "\",\"status\":"
                + status.code() + ",\"detail\":\""
                + new String(JsonStringEncoder.getInstance().quoteAsString(detail)) + "\"}\n";
        return new Reply(status, Map.of("content-type", "application/problem+json"), body);
    }

    Reply withHeader(String name, String value) {
        var all = new HashMap<>(headers);
        all.put(name, value);
        return new Reply(status, all, body);
    }

    FullHttpResponse toResponse(boolean headersOnly) {
        byte[] bytes = body.getBytes(UTF_8);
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
