package dev.headrace.systemtests.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.swagger.v3.parser.OpenAPIV3Parser;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Holds the document to the routes. Every call that the other tests make, from Java or a page, is held to it too. */
class OpenApiTest extends ConsoleTest {
    @Test
    void itIsValidAndHasExactlyTheRoutesThatANodeLists() {
        var parsed = new OpenAPIV3Parser().readContents(site.document.text);
        List<String> listed = site.send(0, null, "GET", "", "")
                .body()
                .lines()
                .filter(line -> line.matches("[A-Z]+ /.*"))
                .map(line -> line.replaceFirst("(\\S+ \\S+).*", "$1"))
                .toList();

        assertThat(parsed.getMessages()).isEmpty();
        assertThat(site.document.routes()).hasSizeGreaterThan(50).containsExactlyInAnyOrderElementsOf(listed);
        parsed.getOpenAPI()
                .getPaths()
                .forEach((path, item) -> item.readOperations()
                        .forEach(operation -> assertThat(
                                        operation.getResponses().get("200").getContent())
                                .as(path)
                                .containsOnlyKeys(path.startsWith("/api/") ? "application/json" : "text/plain")));
    }

    @Test
    void everyReadAndEveryCallOfAClaimedGroupAnswersAsItSays() {
        site.createTopic("described", 1);
        site.call("POST", "/views", "{'name': 'described-view', 'source': 'described', 'tags': ['a']}");
        String group = "/groups/described";
        site.call("PUT", group + "/members/m", "{'topics': [{'name': 'described'}], 'sessionTimeoutMs': 300000}");
        JsonNode token = site.call("PUT", group + "/claims/described/0", "{'member': 'm'}")
                .get("token");
        site.call("POST", group + "/claims/described/0/commit", "{'member': 'm', 'offset': 0, 'token': " + token + "}");
        site.call("POST", group + "/policy", "{'allowedTopics': ['described']}");
        site.call("POST", group + "/seek", "{'to': 'earliest'}");
        assertThat(site.call("POST", group + "/members/m/heartbeat", "").get("orders"))
                .isNotEmpty();

        for (String route : site.document.routes()) {
            if (route.startsWith("GET /api/v1")) {
                site.get(route.substring("GET /api/v1".length())
                        .replace("{node}", "2")
                        .replace("{view}", "described-view")
                        .replaceAll("\\{\\w+}", "described"));
            }
        }
        site.call("DELETE", group + "/members/m", "");
    }

    @Test
    void aReplyThatDepartsFromItIsNoticed() {
        assertThat(site.document.faults("GET", "/api/v1/whoami", 200, "{\"principal\": \"User:a\"}"))
                .isEmpty();
        for (String wrong : List.of("{}", "{\"principal\": null}", "{\"principal\": \"User:a\", \"more\": 1}")) {
            assertThat(site.document.faults("GET", "/api/v1/whoami", 200, wrong))
                    .isNotEmpty();
        }
    }
}
