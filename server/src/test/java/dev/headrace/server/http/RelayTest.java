package dev.headrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.server.api.Caller;
import dev.headrace.server.api.Permission;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.junit.jupiter.api.Test;

class RelayTest {
    private static final Permission ALTER = Permission.onCluster(AclOperation.ALTER);

    private record Body(String word) {}

    @Test
    void theOtherNodeSeesTheSameCallerAndRequestAndItsReplyComesBackWhole() throws Exception {
        var caller = new Caller(
                new KafkaPrincipal("User", "zoë"), InetAddress.getByAddress(new byte[] {10, 0, 0, 7}), "inner");
        var seen = new ArrayList<Object>();
        var far = new HttpService(List.of(route(request -> {
            seen.addAll(List.of(
                    request.caller(),
                    request.userAgent(),
                    request.argument("thing"),
                    request.query("q"),
                    request.body(Body.class),
                    request.wasRelayed()));
            throw Problem.badRequest("Nö.").with("field", "word");
        })));
        Route near = route(request -> far.answerRelayed(Relay.pack(request)).thenApply(Relay::unpackReply));
        var head = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, "/api/v1/things/a%2Fb?q=1");
        head.headers().set("user-agent", "tester").set("content-type", "application/json");
        var table = new RouteTable(
                List.of(near),
                Runnable::run,
                () -> {
                    throw new AssertionError("The audit log is the other node's to keep");
                },
                () -> ClusterImage.unpopulated("", "", 1));

        Reply reply = table.answer(new Received(head, "{\"word\": \"é\"}".getBytes(UTF_8), caller))
                .join();

        assertThat(seen).containsExactly(caller, "tester", "a/b", "1", new Body("é"), true);
        assertThat(reply.status().code()).isEqualTo(400);
        assertThat(reply.headers()).containsEntry("content-type", "application/problem+json");
        assertThat(reply.body()).contains("\"detail\":\"Nö.\",\"field\":\"word\"");
    }

    private static Route route(Route.Resource resource) {
        return Route.change(HttpMethod.POST, "/api/v1/things/{thing}", ALTER, "thing.break", "", resource)
                .withQuery("q");
    }
}
