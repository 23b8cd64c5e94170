package dev.headrace.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The HTTP side, against servers that misbehave. */
class NodesTest {
    private final List<HttpServer> servers = new ArrayList<>();
    private final Threads threads = new Threads("nodes-test");

    @AfterEach
    void stop() {
        threads.close();
        servers.forEach(server -> server.stop(0));
    }

    @Test
    void eachKindOfNonAnswerMovesOnToTheNextNodeAndARefusalDoesNot() throws IOException {
        String refusal =
                "{\"code\": \"ALREADY_CLAIMED\", \"detail\": \"Ask b.\", \"holder\": \"b\", \"new\": [1.5, null]}";
        var nodes = new Nodes(
                threads.http(),
                List.of(
                        serve(503, "{\"code\": \"NOT_READY\", \"detail\": \"Stopping.\"}", 0),
                        serve(200, "<html>", 0),
                        serve(200, "{\"token\":", 100),
                        serve(409, refusal, 0)),
                Login.NONE);

        assertThatThrownBy(() -> call(nodes, 60_000))
                .isInstanceOf(UnansweredException.class)
                .hasMessageContaining("Stopping.");
        assertThatThrownBy(() -> call(nodes, 60_000))
                .isInstanceOf(UnansweredException.class)
                .hasMessageContaining("not JSON");
        assertThatThrownBy(() -> call(nodes, 200)).isInstanceOf(UnansweredException.class);
        for (int i = 0; i < 2; i++) {
            assertThatThrownBy(() -> call(nodes, 60_000))
                    .isInstanceOfSatisfying(
                            AlreadyClaimedException.class,
                            e -> assertThat(e.holder()).isEqualTo("b"))
                    .hasMessage("Ask b.");
        }
    }

    @Test
    void closingEndsTheHttpClientsThreads() throws IOException {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Predicate<Thread> isOurs =
                thread -> !before.contains(thread) && thread.getName().matches("HttpClient-.*|headrace-.*");
        try (var own = new Threads("closing")) {
            call(new Nodes(own.http(), List.of(serve(200, "{}", 0)), Login.NONE), 60_000);
            assertThat(Thread.getAllStackTraces().keySet()).anyMatch(isOurs);
        }
        assertThat(Thread.getAllStackTraces().keySet()).noneMatch(isOurs);
    }

    private static void call(Nodes nodes, long timeoutMs) {
        nodes.call("GET", "/", Map.of(), timeoutMs);
    }

    /** A server that promises this many more bytes than it sends, and then falls silent. */
    private URI serve(int status, String body, int missingBytes) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(status, body.length() + missingBytes);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
            exchange.getResponseBody().flush();
            if (missingBytes == 0) {
                exchange.close();
            }
        });
        server.start();
        servers.add(server);
        return Nodes.address(
                        "http",
                        server.getAddress().getAddress().getHostAddress(),
                        server.getAddress().getPort())
                .orElseThrow();
    }
}
