package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Request.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.WireClient;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/**
 * Walks all that a real node says it serves, so that no API or route can be added without saying what it needs. Each must
 * refuse a caller that has not logged in, refuse one that lacks any one of its rights, and accept one that has just those.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PermissionWalkTest {
    private static final Set<ApiKeys> OPEN_APIS =
            Set.of(ApiKeys.API_VERSIONS, ApiKeys.SASL_HANDSHAKE, ApiKeys.SASL_AUTHENTICATE);
    private static final Set<ApiKeys> FOR_ANY_USER = Set.of(ApiKeys.DESCRIBE_CLUSTER);
    private static final Set<ApiKeys> LISTS = Set.of(ApiKeys.LIST_GROUPS, ApiKeys.LIST_TRANSACTIONS);
    private static final Set<String> OPEN_ROUTES = Set.of("GET /healthz", "GET /readyz");
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private HeadraceBroker broker;
    private Side side;
    private Script admin;
    private int names;

    @BeforeAll
    void start(@TempDir Path directory) throws Exception {
        broker = Secured.headrace(directory);
        broker.launch();
        side = Secured.ready(broker);
        admin = Secured.script(side);
    }

    @AfterAll
    void stop() {
        broker.close();
    }

    @TestFactory
    Stream<DynamicTest> everyKafkaApi() {
        return side.advertised().keySet().stream()
                .filter(api -> !OPEN_APIS.contains(api))
                .map(api -> dynamicTest(api.name, () -> walk(api)));
    }

    private void walk(ApiKeys api) {
        try (var anonymous = new WireClient(broker)) {
            var sent = anonymous.send(api.messageType.newRequest(), api.latestVersion(false));
            assertThat(anonymous.receiveUnlessClosed(sent))
                    .as("without a login")
                    .isEmpty();
        }
        List<GuardedRequest> rows =
                GuardedRequest.TABLE.stream().filter(row -> row.api() == api).toList();
        assertThat(rows.isEmpty()).as("has no row in GuardedRequest").isEqualTo(FOR_ANY_USER.contains(api));
        for (GuardedRequest row : rows) {
            String name = "walk-" + names++ + ".x";
            GuardedRequest.Names made = Secured.populate(admin, name);
            int version = row.versions().max().orElseThrow();
            try (var ada = new Script(side.as(Secured.ADA), "walk", List.of(api), version)) {
                Request request = row.about(new GuardedRequest.Names(ada, made.topic(), name, name));
                for (Need lacking : row.needs()) {
                    Secured.grantOnly(admin, without(row.needs(), lacking), name);
                    Reply reply = ada.compare("without " + lacking, request);
                    if (LISTS.contains(api)) {
                        assertThat(reply.json().toString()).doesNotContain(name);
                    } else {
                        assertThat(refusals(reply)).as("without %s", lacking).containsOnly(lacking.error());
                    }
                }
                Secured.grantOnly(admin, row.needs(), name);
                Reply reply = ada.compare("with all", request);
                assertThat(refusals(reply)).as("with %s", row.needs()).isEmpty();
                if (LISTS.contains(api)) {
                    assertThat(reply.json().toString()).contains(name);
                }
            }
        }
    }

    private static List<String> refusals(Reply reply) {
        assertThat(reply.json().has(Reply.OUTCOME))
                .as("the connection was closed")
                .isFalse();
        return Stream.of("errorCode", "partitionErrorCode")
                .flatMap(field -> reply.json().findValues(field).stream())
                .map(code -> Errors.forCode(code.shortValue()).name())
                .filter(error -> error.endsWith("AUTHORIZATION_FAILED"))
                .toList();
    }

    @TestFactory
    Stream<DynamicTest> everyRoute() throws Exception {
        List<String> routes = call(Secured.ADMIN, "GET /api/v1", "")
                .body()
                .lines()
                .filter(line -> line.matches("[A-Z]+ /.*"))
                .map(line -> line.replaceFirst("(\\S+ \\S+).*", "$1"))
                .filter(route -> !OPEN_ROUTES.contains(route))
                .toList();
        assertThat(routes)
                .containsExactlyInAnyOrderElementsOf(
                        GuardedRoute.TABLE.stream().map(GuardedRoute::route).toList());
        return GuardedRoute.TABLE.stream().map(row -> dynamicTest(row.route(), () -> walk(row)));
    }

    /** A route that lists has no refusal but to leave the name out. */
    private void walk(GuardedRoute row) throws Exception {
        String name = "walk-" + names++ + ".x";
        if (row.needs().stream().anyMatch(need -> need.type() != ResourceType.CLUSTER)) {
            Secured.populate(admin, name);
        }
        String route = row.route()
                .replaceAll("\\{(node|partition)}", "99")
                .replace("{view}", name + "-view")
                .replaceAll("\\{\\w+}", name);
        String body = row.body().replace('\'', '"').replace("NAME", name);
        if (row.route().contains("/views") && !row.route().startsWith("POST")) {
            admin.prepare(TopicScenarios.create(
                    TopicScenarios.topic(name + "-view", 1, "view.source=" + name, "view.tags=a")));
        }
        boolean lists = row.route().matches("GET /api/v1/(groups|topics|views)");

        assertThat(call(null, route, body).statusCode()).as("without a login").isEqualTo(401);
        for (Need lacking : row.needs()) {
            grantOnly(without(row.needs(), lacking), name);
            HttpResponse<String> reply = call(Secured.ADA, route, body);
            if (lists) {
                assertThat(reply.body()).doesNotContain(name);
            } else {
                assertThat(reply.statusCode() + " " + reply.body())
                        .startsWith("403")
                        .contains(lacking.error());
            }
        }
        grantOnly(row.needs(), name);
        HttpResponse<String> reply = call(Secured.ADA, route, body);
        assertThat(reply.statusCode()).as(reply.body()).isIn(200, 400, 404, 409);
        if (lists) {
            assertThat(reply.body()).contains(name);
        }
    }

    /** Rights on the topic hold for its view too. */
    private void grantOnly(List<Need> needs, String name) {
        Secured.grantOnly(admin, needs, name);
        needs.stream()
                .filter(need -> need.type() == ResourceType.TOPIC)
                .forEach(need -> admin.prepare(AclScenarios.create(need.acl(Secured.ADA, name + "-view"))));
    }

    private static List<Need> without(List<Need> needs, Need lacking) {
        return needs.stream().filter(need -> !need.equals(lacking)).toList();
    }

    private HttpResponse<String> call(String user, String route, String body) throws Exception {
        String[] parts = route.split(" ", -1);
        var request = HttpRequest.newBuilder(URI.create("http://" + broker.bootstrap() + parts[1]))
                .method(parts[0], HttpRequest.BodyPublishers.ofString(body))
                .header("Content-Type", "application/json");
        if (user != null) {
            byte[] login = (user + ":" + Secured.passwordOf(user)).getBytes(UTF_8);
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
        }
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
