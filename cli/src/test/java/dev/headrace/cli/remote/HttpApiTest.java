package dev.headrace.cli.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.headrace.cli.terminal.Address;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HttpApiTest {
    private static final String PROBLEM = "application/problem+json";

    record Done(boolean done) {}

    private final List<HttpServer> servers = new ArrayList<>();
    private final List<String> received = new CopyOnWriteArrayList<>();
    private final HttpHandler willing = exchange -> reply(exchange, 200, "application/json", "{\"done\":true}");

    @AfterEach
    void stop() {
        servers.forEach(server -> server.stop(0));
    }

    @Test
    void eachMethodSendsItsBodyAsJson() throws IOException {
        HttpApi api = apiOf(willing);

        assertThat(api.post("/a", Map.of("n", "é"), Done.class).value().done()).isTrue();
        api.put("/b", new Done(false), Done.class);
        api.delete("/c?d=" + HttpApi.encode("e f&"), Done.class);

        assertThat(received)
                .containsExactly(
                        "0 POST /api/v1/a {\"n\":\"é\"}",
                        "0 PUT /api/v1/b {\"done\":false}",
                        "0 DELETE /api/v1/c?d=e%20f%26 ");
    }

    @Test
    void aChangeGoesOnFromANodeThatHasDoneNothing() throws IOException {
        HttpApi api = apiOf(exchange -> reply(exchange, 503, PROBLEM, "{\"code\":\"NOT_READY\"}"), willing);

        assertThat(api.post("/a", Map.of(), Done.class).value().done()).isTrue();
        assertThat(received).hasSize(2);
    }

    @Test
    void aChangeWhoseReplyIsLostIsNotSentAgain() throws IOException {
        HttpApi api = apiOf(HttpExchange::close, willing);

        assertThatThrownBy(() -> api.post("/a", Map.of(), Done.class)).hasMessageStartingWith("The outcome is unknown");
        assertThat(received).containsExactly("0 POST /api/v1/a {}");
    }

    @Test
    void aRefusalIsFinalAndKeepsItsCode() throws IOException {
        String problem = "{\"code\":\"NODE_ALIVE\",\"detail\":\"Stop it\",\"node\":2}";
        HttpApi api = apiOf(exchange -> reply(exchange, 409, PROBLEM, problem), willing);

        assertThatThrownBy(() -> api.post("/a", Map.of(), Done.class))
                .isInstanceOfSatisfying(Refused.class, refused -> {
                    assertThat(refused).hasMessage("Stop it");
                    assertThat(refused.code()).isEqualTo("NODE_ALIVE");
                });
        assertThat(received).hasSize(1);
    }

    private HttpApi apiOf(HttpHandler... nodes) throws IOException {
        List<Address> addresses = new ArrayList<>();
        for (HttpHandler node : nodes) {
            int place = servers.size();
            HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
            servers.add(server);
            server.createContext("/", exchange -> {
                received.add(place + " " + exchange.getRequestMethod() + " " + exchange.getRequestURI() + " "
                        + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                node.handle(exchange);
            });
            server.start();
            addresses.add(Address.of(
                    server.getAddress().getHostString(), server.getAddress().getPort()));
        }
        return new HttpApi(addresses, Duration.ofMinutes(1), Access.OPEN);
    }

    private static void reply(HttpExchange exchange, int status, String type, String body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, body.length());
        exchange.getResponseBody().write(body.getBytes(UTF_8));
        exchange.close();
    }
}
