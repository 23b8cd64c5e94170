package dev.headrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Refusal;
import dev.headrace.server.api.Permission;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RequestTest {
    private static final String JSON = "Content-Type: application/json; charset=utf-8\r\n";
    private static final String VALID = "{\"nodes\":[1]}";

    enum Pace {
        ALL_AT_ONCE
    }

    record Order(
            List<Integer> nodes,
            boolean force,
            @Nullable Pace pace,
            @Nullable Map<String, @Nullable String> labels) {}

    record Echo(String name, long limit, Order order) {}

    private final List<Order> carriedOut = new ArrayList<>();
    private final List<EmbeddedChannel> channels = new ArrayList<>();
    private final HttpService service = new HttpService(List.of(
            post("/api/v1/things/{name}", request -> {
                        var echo = new Echo(
                                request.argument("name"),
                                request.queryNumber("limit", 7, 1, 100),
                                request.body(Order.class));
                        carriedOut.add(echo.order());
                        return completedFuture(Reply.json(echo));
                    })
                    .withQuery("limit"),
            post("/api/v1/late", request -> failedFuture(new Refusal(Errors.REQUEST_TIMED_OUT, "Unknown"))),
            post("/api/v1/alive", request -> {
                throw new Problem(HttpResponseStatus.CONFLICT, "NODE_ALIVE", "Stop it").with("nodes", List.of(2));
            })));

    @AfterEach
    void close() {
        channels.forEach(EmbeddedChannel::finishAndReleaseAll);
    }

    @Test
    void aRouteGetsItsArgumentsItsQueryAndItsBody() {
        String body = "{\"nodes\":[1,2],\"pace\":\"all-at-once\",\"labels\":{\"a\":\"é\",\"b\":null}}";

        assertThat(call("/api/v1/things/a%2Fb+c?limit=9", JSON, body))
                .startsWith("HTTP/1.1 200")
                .endsWith("{\"name\":\"a/b+c\",\"limit\":9,\"order\":{\"nodes\":[1,2],\"force\":false,"
                        + "\"pace\":\"ALL_AT_ONCE\",\"labels\":{\"a\":\"é\",\"b\":null}}}\n");
    }

    @Test
    void aWrongBodyIsToldWhatIsWrongAndNoValueIsRepeated() {
        Map.of(
                        "",
                        "'nodes' is missing",
                        "[]",
                        "must be a JSON object",
                        "{\"nodes\":null}",
                        "'nodes' must be an array",
                        "{\"nodes\":[1,1.5]}",
                        "'nodes[1]' must be a whole number",
                        "{\"nodes\":[],\"force\":\"secret\"}",
                        "'force' must be true or false",
                        "{\"nodes\":[],\"pace\":\"secret\"}",
                        "one of all-at-once",
                        "{\"nodes\":[],\"dryrun\":true}",
                        "'dryrun' is unknown. The fields are nodes, force",
                        "{\"nodes\":[],\"nodes\":[]}",
                        "each field once",
                        "{\"nodes\":[]} secret",
                        "not valid JSON at line 1",
                        "[".repeat(Json.MAX_DEPTH + 1),
                        "within 16 levels")
                .forEach((body, complaint) -> assertThat(call("/api/v1/things/a", JSON, body))
                        .startsWith("HTTP/1.1 400")
                        .contains("\"code\":\"INVALID_REQUEST\"", complaint)
                        .doesNotContain("secret"));
        assertThat(carriedOut).isEmpty();
    }

    @Test
    void aWrongQueryIsRefused() {
        for (String rest : List.of("a?dryrun", "a?limit=0", "a?limit=x", "a?limit=1&limit=2", "a?limit=%z", "%zz")) {
            assertThat(call("/api/v1/things/" + rest, JSON, VALID)).as(rest).startsWith("HTTP/1.1 400");
        }
        assertThat(carriedOut).isEmpty();
    }

    @Test
    void refusalsHaveACodeAndTheirOwnMembers() {
        assertThat(call("/api/v1/late", "", "")).startsWith("HTTP/1.1 504").contains("\"code\":\"REQUEST_TIMED_OUT\"");
        assertThat(call("/api/v1/alive", "", ""))
                .contains("application/problem+json")
                .endsWith("\"status\":409,\"code\":\"NODE_ALIVE\",\"detail\":\"Stop it\",\"nodes\":[2]}\n");
    }

    @Test
    void aWebPageCannotChangeAnything() {
        for (String headers : List.of(
                "Host: localhost:9092\r\nOrigin: http://other.example\r\n",
                "Host: localhost:9092\r\nOrigin: http://localhost:8080\r\n",
                "Host: localhost:9092\r\nOrigin: null\r\n",
                "Host: localhost:9092\r\nSec-Fetch-Site: cross-site\r\n",
                "Host: localhost:9092\r\nSec-Fetch-Site: same-site\r\n")) {
            assertThat(call("/api/v1/things/a", JSON + headers, VALID))
                    .as(headers)
                    .startsWith("HTTP/1.1 403")
                    .contains("CROSS_SITE_REQUEST");
        }
        assertThat(call("/api/v1/things/a", "Content-Type: text/plain\r\n", VALID))
                .startsWith("HTTP/1.1 415");
        assertThat(carriedOut).isEmpty();
    }

    @Test
    void theNodesOwnPageCan() {
        for (String host : List.of("localhost:9092", "127.0.0.1:9092", "[::1]:9092")) {
            String headers = "Host: " + host + "\r\nOrigin: http://" + host + "\r\nSec-Fetch-Site: same-origin\r\n";
            assertThat(call("/api/v1/things/a", JSON + headers, VALID)).as(host).startsWith("HTTP/1.1 200");
        }
    }

    @Test
    void aClientThatAsksFirstIsToldToSendItsBody() {
        EmbeddedChannel channel = connect();

        assertThat(send(channel, head("/api/v1/things/a", JSON + "Expect: 100-continue\r\n", VALID.length())))
                .startsWith("HTTP/1.1 100");
        assertThat(send(channel, VALID)).startsWith("HTTP/1.1 200");
    }

    @Test
    void halfSentBodiesShareALimitAndGiveItBack() {
        String half = head("/api/v1/things/a", JSON, HttpConnection.MAX_BODY_BYTES)
                + " ".repeat(HttpConnection.MAX_BODY_BYTES / 2);
        for (int i = 0; i < 2 * Bodies.MAX_HELD_BYTES / HttpConnection.MAX_BODY_BYTES; i++) {
            assertThat(send(connect(), half)).isEmpty();
        }
        assertThat(call("/api/v1/things/a", JSON, VALID)).startsWith("HTTP/1.1 429");

        channels.get(0).finishAndReleaseAll();

        for (int i = 0; i < 3; i++) {
            assertThat(call("/api/v1/things/a", JSON, VALID + " ".repeat(HttpConnection.MAX_BODY_BYTES / 3)))
                    .startsWith("HTTP/1.1 200");
        }
    }

    private static Route post(String path, Route.Resource resource) {
        return Route.work(HttpMethod.POST, path, Permission.ANYONE, "", resource);
    }

    private String call(String target, String headers, String body) {
        return send(connect(), head(target, headers, body.getBytes(UTF_8).length) + body);
    }

    private static String head(String target, String headers, int sizeBytes) {
        return "POST " + target + " HTTP/1.1\r\n" + headers + "Content-Length: " + sizeBytes + "\r\n\r\n";
    }

    private EmbeddedChannel connect() {
        var channel = new EmbeddedChannel();
        service.install(channel.pipeline());
        channels.add(channel);
        return channel;
    }

    static String send(EmbeddedChannel channel, String request) {
        channel.writeInbound(Unpooled.copiedBuffer(request, UTF_8));
        channel.runPendingTasks();
        var text = new StringBuilder();
        for (ByteBuf part = channel.readOutbound(); part != null; part = channel.readOutbound()) {
            text.append(part.toString(UTF_8));
            part.release();
        }
        return text.toString();
    }
}
