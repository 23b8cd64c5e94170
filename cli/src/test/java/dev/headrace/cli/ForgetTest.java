package dev.headrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What {@code node forget} asks for once its question is answered, of a node on which a last copy is at stake by then. */
class ForgetTest {
    private static final String FORGOTTEN = """
            {"cluster": "prod", "dryRun": %s, "alreadyGone": [], "partitionCount": 1, "dataLossCount": %d, "partitions": [],
             "nodes": [{"id": 3, "epoch": 7, "peerAddress": "broker3:10092", "voter": true}]}""";
    private static final String LAST_COPY = """
            {"code": "NOT_ENOUGH_REPLICAS", "detail": "That would give up the last good copy of 'orders-0'"}""";

    private final List<JsonNode> requests = new CopyOnWriteArrayList<>();
    private volatile int lossInDryRun;
    private volatile int growthOfLoss;
    private HttpServer node;

    @BeforeEach
    void start() throws IOException {
        node = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        node.createContext("/api/v1/nodes/forget", this::answer);
        node.start();
    }

    @AfterEach
    void stop() {
        node.stop(0);
    }

    @Test
    void aLossThatTheQuestionDidNotShowIsNotAcceptedEvenWithTheFlag() {
        Cli forget = forgetAndAgree();

        assertThat(forget.run()).isEqualTo(1);
        assertThat(forget.err()).doesNotContain("LAST GOOD COPY").contains("last good copy of 'orders-0'");
        assertThat(requests)
                .map(request -> request.get("acceptDataLoss").asBoolean())
                .containsExactly(true, false);
    }

    @Test
    void aLossThatItShowedIsAcceptedForJustTheNodesThatItShowed() {
        lossInDryRun = 1;
        Cli forget = forgetAndAgree();

        assertThat(forget.succeeds()).startsWith("Forgot node 3");
        assertThat(forget.err()).contains("LAST GOOD COPY of 1");
        JsonNode confirmed = requests.get(2);
        assertThat(confirmed.get("dryRun").asBoolean()).isFalse();
        assertThat(confirmed.hasNonNull("rack")).isFalse();
        assertThat(confirmed.get("nodes")).hasToString("[\"3\"]");
        assertThat(confirmed.get("epochs")).hasToString("{\"3\":7}");
        assertThat(confirmed.get("cluster").asText()).isEqualTo("prod");
    }

    @Test
    void aLossThatHasGrownSinceTheQuestionIsNotAccepted() {
        lossInDryRun = 1;
        growthOfLoss = 4;
        Cli forget = forgetAndAgree();

        assertThat(forget.run()).isEqualTo(1);
        assertThat(forget.err()).contains("LAST GOOD COPY of 1", "further partitions", "Nothing was changed");
        assertThat(requests).allMatch(request -> request.get("dryRun").asBoolean());
    }

    private Cli forgetAndAgree() {
        return new Cli(
                        "node forget --rack b --accept-data-loss --server",
                        "127.0.0.1:" + node.getAddress().getPort())
                .answering("y");
    }

    private void answer(HttpExchange exchange) throws IOException {
        JsonNode request = Cli.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        requests.add(request);
        boolean dryRun = request.get("dryRun").asBoolean();
        boolean refused = !dryRun && !request.get("acceptDataLoss").asBoolean();
        int loss = lossInDryRun + (requests.size() > 1 ? growthOfLoss : 0);
        byte[] body = (refused ? LAST_COPY : FORGOTTEN.formatted(dryRun, dryRun ? loss : 1)).getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", refused ? "application/problem+json" : "application/json");
        exchange.sendResponseHeaders(refused ? 409 : 200, body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }
}
