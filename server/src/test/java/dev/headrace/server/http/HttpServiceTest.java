package dev.headrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.server.api.Permission;
import dev.headrace.server.metrics.Metrics;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HttpServiceTest {
    private final Metrics metrics = new Metrics();
    private final EmbeddedChannel channel = new EmbeddedChannel();
    private Optional<String> notReady = Optional.empty();

    @AfterEach
    void close() {
        channel.finishAndReleaseAll();
        metrics.close();
    }

    @Test
    void readinessFailsWithItsReasonWhileHealthPasses() throws Exception {
        serveClientPort();
        notReady = Optional.of("Still \"recovering\"\n");

        assertThat(get("/healthz?verbose")).startsWith("HTTP/1.1 200").endsWith("\r\n\r\nok\n");
        String reply = get("/readyz");

        assertThat(reply).startsWith("HTTP/1.1 503").contains("application/problem+json");
        var problem = new ObjectMapper().readTree(reply.substring(reply.indexOf("\r\n\r\n")));
        assertThat(problem.get("detail").asText()).isEqualTo("Still \"recovering\"\n");
        assertThat(problem.get("status").asInt()).isEqualTo(503);
        assertThat(channel.isOpen()).isTrue();
    }

    @Test
    void theIndexListsWhatIsServed() {
        serveClientPort();

        assertThat(get("/api/v1")).contains("GET /healthz", "GET /readyz", "GET /metrics");
        assertThat(get("http://broker:9092/healthz")).startsWith("HTTP/1.1 200");
        assertThat(get("/%zz")).startsWith("HTTP/1.1 404").contains("/api/v1");
    }

    @Test
    void theOpsPortHasOnlyItsThreeRoutes() {
        var service = HttpService.forOpsPort(Optional::empty, Optional::empty, metrics::scrape);

        assertThat(service.routes()).extracting(Route::path).containsExactly("/healthz", "/readyz", "/metrics");
        assertThat(service.routes())
                .filteredOn(route -> route.permission().equals(Permission.ANYONE))
                .extracting(Route::path)
                .containsExactly("/healthz", "/readyz");
    }

    @Test
    void headHasTheLengthButNoBody() {
        serveClientPort();

        assertThat(send("HEAD /healthz HTTP/1.1\r\n\r\n"))
                .contains("content-length: 3")
                .endsWith("\r\n\r\n");
    }

    @Test
    void anotherMethodIsToldWhichAreAllowedAndItsBodyIsSkipped() {
        serveClientPort();

        assertThat(send("POST /healthz HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi"))
                .startsWith("HTTP/1.1 405")
                .contains("allow: GET, HEAD");
        assertThat(get("/healthz")).startsWith("HTTP/1.1 200");
    }

    @Test
    void http10IsClosedAfterItsReply() {
        serveClientPort();

        assertThat(send("GET /healthz HTTP/1.0\r\n\r\n")).contains("connection: close");
        assertThat(channel.isOpen()).isFalse();
    }

    @Test
    void pipelinedRepliesKeepTheirOrderAndTheirLimit() {
        var slow = new CompletableFuture<Reply>();
        serve(route("/slow", () -> slow), route("/fast", () -> CompletableFuture.completedFuture(Reply.text("fast"))));

        assertThat(send("GET /slow HTTP/1.1\r\n\r\n" + "GET /fast HTTP/1.1\r\n\r\n".repeat(500)))
                .isEmpty();
        assertThat(channel.config().isAutoRead()).isFalse();
        slow.complete(Reply.text("slow"));

        String[] replies = output().split("(?=HTTP/1.1 )", -1);
        assertThat(replies).hasSize(HttpConnection.MAX_PIPELINED + 2);
        assertThat(replies[0]).endsWith("slow");
        assertThat(replies[1]).endsWith("fast");
        assertThat(replies[replies.length - 1]).startsWith("HTTP/1.1 429");
    }

    @Test
    void aFailingRouteDoesNotLeakItsException() {
        serve(route("/broken", () -> CompletableFuture.failedFuture(new IllegalStateException("inner detail"))));

        assertThat(get("/broken")).startsWith("HTTP/1.1 500").doesNotContain("inner detail");
    }

    @Test
    void aLongLineIsRefused() {
        assertRefused("GET /" + "a".repeat(HttpConnection.MAX_LINE_BYTES) + " HTTP/1.1\r\n\r\n", 414);
    }

    @Test
    void largeHeadersAreRefused() {
        assertRefused("GET / HTTP/1.1\r\nA: " + "a".repeat(HttpConnection.MAX_HEADER_BYTES) + "\r\n\r\n", 431);
    }

    @Test
    void eachRequestMayHaveSoManyHeadersAndNoMore() {
        serveClientPort();
        String full = "GET /healthz HTTP/1.1\r\n" + "a:b\r\n".repeat(RequestDecoder.MAX_HEADERS);

        assertThat(send(full + "\r\n")).startsWith("HTTP/1.1 200");
        assertThat(send(full + "\r\n")).startsWith("HTTP/1.1 200");
        assertThat(send(full + "a:b\r\n\r\n")).startsWith("HTTP/1.1 431");
    }

    @Test
    void aLongHeaderIsServedAndEndsTheConnection() {
        serveClientPort();

        assertThat(send("GET /healthz HTTP/1.1\r\nA: " + "a".repeat(HttpConnection.MAX_KEPT_LINE_BYTES) + "\r\n\r\n"))
                .startsWith("HTTP/1.1 200")
                .contains("connection: close");
    }

    @Test
    void theOldestHalfSentRequestMakesWayAndAnIdleConnectionDoesNot() {
        var service = HttpService.forOpsPort(Optional::empty, Optional::empty, metrics::scrape);
        service.install(channel.pipeline());
        send("GET /healthz HT");
        assertThat(send("TP/1.1\r\n\r\n")).startsWith("HTTP/1.1 200");

        List<EmbeddedChannel> slow = Stream.generate(EmbeddedChannel::new)
                .limit(RequestDecoder.MAX_HALF_SENT + 1)
                .toList();
        for (EmbeddedChannel each : slow) {
            service.install(each.pipeline());
            each.writeInbound(Unpooled.copiedBuffer("GET /healthz HTTP/1.1\r\nA: b", UTF_8));
        }

        assertThat(slow).filteredOn(each -> !each.isOpen()).containsExactly(slow.get(0));
        assertThat(get("/healthz")).startsWith("HTTP/1.1 200");
        slow.forEach(EmbeddedChannel::finishAndReleaseAll);
    }

    @Test
    void aLargeBodyIsRefusedBeforeItArrives() {
        assertRefused("POST / HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n", 413);
    }

    @Test
    void aLargeChunkedBodyIsRefused() {
        String chunk = "10000\r\n" + "a".repeat(0x10000) + "\r\n";
        assertRefused("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + chunk.repeat(17), 413);
    }

    @Test
    void aMalformedRequestIsRefused() {
        assertRefused("GET / HTTP/1.1\r\nContent-Length: many\r\n\r\n", 400);
    }

    @Test
    void aRequestThatNeverEndsIsCutOff() {
        channel.freezeTime();
        serveClientPort();
        send("GET /healthz HTTP/1.1\r\n");
        channel.advanceTimeBy(HttpConnection.EXCHANGE_TIMEOUT_MS - 1, MILLISECONDS);
        send("A: b\r\n");
        assertThat(channel.isOpen()).isTrue();

        channel.advanceTimeBy(1, MILLISECONDS);
        channel.runPendingTasks();

        assertThat(channel.isOpen()).isFalse();
    }

    private void assertRefused(String request, int status) {
        serveClientPort();
        assertThat(send(request)).startsWith("HTTP/1.1 " + status).containsOnlyOnce("application/problem+json");
        assertThat(channel.isOpen()).isFalse();
    }

    private void serveClientPort() {
        HttpService.forClientPort(
                        Optional::empty,
                        () -> notReady,
                        metrics,
                        List.of(),
                        Runnable::run,
                        new InMemoryCluster()::audit,
                        () -> ClusterImage.EMPTY)
                .install(channel.pipeline());
    }

    private void serve(Route... routes) {
        new HttpService(List.of(routes)).install(channel.pipeline());
    }

    private static Route route(String path, Supplier<CompletableFuture<Reply>> answer) {
        return Route.get(path, Permission.ANYONE, "", request -> answer.get());
    }

    private String get(String target) {
        return send("GET " + target + " HTTP/1.1\r\nHost: localhost\r\n\r\n");
    }

    private String send(String request) {
        channel.writeInbound(Unpooled.copiedBuffer(request, UTF_8));
        return output();
    }

    private String output() {
        channel.runPendingTasks();
        var text = new StringBuilder();
        for (ByteBuf part = channel.readOutbound(); part != null; part = channel.readOutbound()) {
            text.append(part.toString(UTF_8));
            part.release();
        }
        return text.toString();
    }
}
