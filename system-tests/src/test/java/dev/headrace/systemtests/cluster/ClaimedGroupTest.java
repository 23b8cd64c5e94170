package dev.headrace.systemtests.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Processes;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("heavy")
class ClaimedGroupTest {
    private static final String GROUP = "billing";
    private static final String CLAIM = "claims/orders/0";
    private static final String MEMBER = "{'topics': [{'name': 'orders'}], 'sessionTimeoutMs': %d}";

    @RegisterExtension
    final ThreeNodes nodes = new ThreeNodes();

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @Test
    void aFrozenCoordinatorHoldsUpNoCallAndRenewsNothingWhenItWakes() throws Exception {
        nodes.createTopic("orders", nodes.node(0), nodes.node(1), nodes.node(2));
        succeed(nodes.node(0), "PUT", "members/b", MEMBER.formatted(600_000));
        HeadraceBroker frozen = nodes.cluster()
                .processOf(nodes.admin()
                        .describeConsumerGroups(List.of(GROUP))
                        .all()
                        .get()
                        .get(GROUP)
                        .coordinator());
        HeadraceBroker other = nodes.node(frozen.equals(nodes.node(0)) ? 1 : 0);
        succeed(other, "PUT", "members/a", MEMBER.formatted(10_000));
        long token = tokenIn(succeed(other, "PUT", CLAIM, "{'member': 'a'}"));
        String commit = "{'member': 'a', 'token': " + token + ", 'offset': %d}";
        succeed(other, "POST", CLAIM + "/commit", commit.formatted(7));

        frozen.pause();
        var stranded = send(frozen, "POST", "members/a/heartbeat", "");
        var strandedCommit = send(frozen, "POST", CLAIM + "/commit", commit.formatted(8));

        assertThat(send(other, "POST", "members/a/heartbeat", "").join().statusCode())
                .as("not the 504 of a call that waited in vain")
                .isIn(200, 503);
        long leaseEndNanos = System.nanoTime() + Duration.ofSeconds(10).toNanos();
        succeed(other, "POST", "members/a/heartbeat", "");
        String granted = succeed(other, "PUT", CLAIM, "{'member': 'b'}");
        assertThat(System.nanoTime() - leaseEndNanos)
                .as("since the lease ended")
                .isPositive();
        assertThat(tokenIn(granted)).isGreaterThan(token);
        assertThat(granted).contains("\"offset\":7,");

        frozen.resume();

        assertThat(stranded.join().statusCode()).isIn(404, 503);
        assertThat(strandedCommit.join().statusCode()).isIn(409, 503);
        assertThat(succeed(other, "GET", "partitions", "")).contains("\"holder\":\"b\"", "\"committedOffset\":7,");
    }

    private static long tokenIn(String granted) {
        return Long.parseLong(granted.replaceAll("(?s).*\"token\":(\\d+).*", "$1"));
    }

    /** Repeats the call until it gets a 200. */
    private String succeed(HeadraceBroker node, String method, String path, String body) {
        return await().atMost(Processes.PATIENCE)
                .until(() -> send(node, method, path, body).join(), reply -> reply.statusCode() == 200)
                .body();
    }

    private CompletableFuture<HttpResponse<String>> send(HeadraceBroker node, String method, String path, String body) {
        var request = HttpRequest.newBuilder(
                        URI.create("http://" + node.bootstrap() + "/api/v1/groups/" + GROUP + "/" + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                .header("Content-Type", "application/json")
                .timeout(Processes.PATIENCE.multipliedBy(2));
        return http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
