package dev.headrace.systemtests.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.headrace.systemtests.console.Site.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.APIResponse;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.AriaRole;
import dev.headrace.systemtests.harness.HeadraceBroker;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class NodesTest extends ConsoleTest {
    @Override
    boolean harmsTheCluster() {
        return true;
    }

    @Override
    Site newSite() {
        return Site.ofThree(true);
    }

    private Locator node(int id) {
        return tab.page.getByRole(AriaRole.ARTICLE, new Page.GetByRoleOptions().setName("Node " + id));
    }

    private JsonNode entryOf(HeadraceBroker broker) {
        return site.get("/nodes")
                .get("nodes")
                .valueStream()
                .filter(each -> each.get("address").asText().equals(broker.bootstrap()))
                .findAny()
                .orElseThrow();
    }

    private void write(int kilobytes) {
        try (var producer = site.producer()) {
            for (int i = 0; i < kilobytes; i++) {
                var unused = producer.send(new ProducerRecord<>("load", i % 6, null, new byte[1000]));
            }
        }
    }

    @Test
    void aClusterIsWatchedThroughDrainingGrowthRemovalAndLoss() {
        site.createTopic("load", 6);
        asAdmin("/");
        // The disk is this machine's.
        assertThat(tab.region("Health")).containsText(Pattern.compile("^(Healthy|The disk is nearly full)"));
        assertThat(tab.region("Health")).containsText("Any one node can fail");
        assertThat(tab.region("Nodes").locator("h3"))
                .hasText(new String[] {"Rack eu-west-a", "Rack eu-west-b", "Rack eu-west-c"});
        assertThat(tab.region("Nodes").getByText("controller")).hasCount(1);
        assertThat(tab.region("Nodes").getByRole(AriaRole.METER)).hasCount(3);
        write(30_000);
        assertThat(tab.region("From clients").getByRole(AriaRole.IMG))
                .hasAccessibleName(Pattern.compile("at most ([0-9]{3} kB|[0-9.]+ MB)/s"));
        tab.screenshot("overview");

        drainAndResume(site.node(1));
        growAndShrink();
        loseAndForget(site.node(2));
        loseTheRest();
    }

    private void drainAndResume(HeadraceBroker broker) {
        int id = entryOf(broker).get("id").asInt();
        tab.press("Drain node " + id);
        assertThat(tab.dialog()).containsText("dry run");
        assertThat(tab.dialog().locator("td").last()).hasText("0");
        tab.screenshot("drain");
        tab.submit("Cancel");
        assertThat(entryOf(broker).get("standing").asText()).isEqualTo("in-service");

        tab.press("Drain node " + id).submit("Drain").told("is drained");
        assertThat(node(id)).containsText("leads 0");
        assertThat(tab.region("Health")).containsText("Resume it when its maintenance is over");
        tab.press("Resume node " + id).submit("Resume").told("back in service");
        tab.press("Remove node " + id).refused("replicas").submit("Close");
    }

    private void growAndShrink() {
        site.call("POST", "/cluster/settings", "{'set': {'replica.catch.up.bytes.per.second': '500000'}}");
        HeadraceBroker fourth = site.cluster.add(site.node(0).newJoiner());
        fourth.addOptions("--rack", "eu-west-a");
        site.cluster.start();
        int id = entryOf(fourth).get("id").asInt();
        assertThat(tab.region("Moves")).containsText("load / ");
        assertThat(tab.region("Moves")).containsText(Pattern.compile("of 5(\\.[0-9])? MB"));
        tab.screenshot("moves");
        site.call("POST", "/cluster/settings", "{'unset': ['replica.catch.up.bytes.per.second']}");

        tab.press("Remove node " + id);
        assertThat(tab.dialog()).containsText("leaving");
        assertThat(entryOf(fourth).get("standing").asText()).isEqualTo("in-service");
        tab.submit("Remove").told("is being removed");
        assertThat(node(id)).hasCount(0);
        site.cluster.discard(fourth);
    }

    private void loseAndForget(HeadraceBroker broker) {
        int id = entryOf(broker).get("id").asInt();
        var only = new NewTopic("lonely", Map.of(0, List.of(id)));
        assertThat(site.admin.createTopics(List.of(only)).all()).succeedsWithin(PATIENCE);
        site.call("POST", "/topics/lonely/records", "{'value': {'text': 'the only copy'}}");
        broker.kill();
        assertThat(tab.region("Health")).containsText("1 partition cannot be read or written");
        assertThat(tab.region("Health")).containsText("Next: Start node " + id);
        assertThat(tab.rows("Partitions in trouble").first()).containsText("lonely");
        await().atMost(PATIENCE)
                .until(() -> entryOf(broker).get("state").asText().equals("dead"));
        tab.screenshot("node-down");
        tab.open("/topics/lonely");
        assertThat(tab.region("Records")).containsText("Search again once every partition has a leader");
        tab.open("/");

        tab.press("Forget node " + id);
        tab.dialog().getByLabel("--force").check();
        tab.submit("Try a dry run").refused("lonely");
        tab.dialog().getByLabel("--accept-data-loss").check();
        understateTheNextDryRun();
        tab.submit("Try a dry run");
        assertThat(tab.dialog()).containsText("No record will be lost");
        tab.submit("Forget").refused("lonely").submit("Cancel");
        assertThat(tab.page.locator("dialog")).hasCount(1);
        tab.submit("Try a dry run");
        assertThat(tab.dialog()).containsText("Records of 1 partition will be lost");
        assertThat(site.get("/nodes").get("nodes")).hasSize(3);
        tab.screenshot("forget");
        tab.fill("Type 'lose data' to confirm", "lose data").submit("Forget").told("is forgotten");
        assertThat(node(id)).hasCount(0);
    }

    /** As if the last other copy were lost only while the dialog is open. */
    private void understateTheNextDryRun() {
        tab.page.route(
                "**/nodes/forget",
                route -> {
                    APIResponse real = route.fetch();
                    route.fulfill(new Route.FulfillOptions()
                            .setResponse(real)
                            .setBody(real.text().replace("\"dataLossCount\":1", "\"dataLossCount\":0")));
                },
                new Page.RouteOptions().setTimes(1));
    }

    /** Two nodes settle at one voter, which may be either. */
    private void loseTheRest() {
        await().atMost(PATIENCE)
                .until(() -> site.get("/nodes")
                                .get("nodes")
                                .valueStream()
                                .filter(each -> each.get("voter").asBoolean())
                                .count()
                        == 1);
        int listener = entryOf(site.node(0)).get("voter").asBoolean() ? 1 : 0;
        try (var last = new Tab(browser, site, listener)) {
            last.open("/").logIn(Site.ADMIN, Site.PASSWORD);
            assertThat(last.region("Nodes")).containsText("listener");

            site.node(1 - listener).kill();
            assertThat(last.region("Health")).containsText("lost its quorum");
            last.screenshot("no-quorum");
            site.node(listener).kill();
            assertThat(last.main().getByRole(AriaRole.ALERT)).containsText("out of date. This node does not answer");
        }
    }
}
