package dev.headrace.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.server.api.Permission;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import org.apache.kafka.common.acl.AclOperation;
import org.junit.jupiter.api.Test;

class AuditedRoutesTest {
    private static final Permission ALTER = Permission.onCluster(AclOperation.ALTER);
    private static final Route.Resource UNAUDITED = request -> completedFuture(Reply.text("changed"));

    private final InMemoryCluster cluster = new InMemoryCluster();
    private final FakeScheduler loop = new FakeScheduler();
    private final Audit audit = new Audit(cluster, loop, cluster::freshId);

    @Test
    void aRouteThatAdministersMustNameItsAction() {
        assertThatThrownBy(() -> Route.work(HttpMethod.POST, "/a", ALTER, "", UNAUDITED))
                .hasMessageContaining("audit log");
    }

    @Test
    void aRouteCannotSucceedWithoutItsAuditor() {
        assertThat(call("", UNAUDITED)).startsWith("HTTP/1.1 500");
    }

    @Test
    void aWebPagesAttemptIsRecorded() {
        assertThat(call("Origin: http://other.example\r\n", UNAUDITED)).startsWith("HTTP/1.1 403");

        assertThat(refusals()).containsExactly("thing.break thing 7 CROSS_SITE_REQUEST x1");
    }

    @Test
    void aRefusalIsRecordedOnceAndNotInADryRun() {
        for (boolean dryRun : List.of(true, false)) {
            call("", request -> {
                throw request.auditor(dryRun).refused(new Deed("thing.break", "thing 7", ""), Problem.badRequest("No"));
            });
        }
        call("", request -> {
            request.auditor(true);
            throw Problem.badRequest("No");
        });

        assertThat(refusals()).containsExactly("thing.break thing 7 INVALID_REQUEST x1");
    }

    private String call(String headers, Route.Resource resource) {
        Route route = Route.change(HttpMethod.POST, "/api/v1/things/{thing}", ALTER, "thing.break", "", resource);
        var channel = new EmbeddedChannel();
        new HttpService(List.of(route), Runnable::run, () -> audit).install(channel.pipeline());
        try {
            return RequestTest.send(channel, "POST /api/v1/things/7 HTTP/1.1\r\n" + headers + "\r\n");
        } finally {
            channel.finishAndReleaseAll();
        }
    }

    private List<String> refusals() {
        loop.runDue();
        return cluster.image().audit().entries().stream()
                .map(numbered -> numbered.entry())
                .map(entry -> entry.deed().action() + " " + entry.deed().target() + " "
                        + entry.refused().code() + " x" + entry.refused().count())
                .toList();
    }
}
