package dev.headrace.systemtests.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.headrace.systemtests.console.Site.MARKUP;
import static dev.headrace.systemtests.console.Site.PATIENCE;
import static dev.headrace.systemtests.console.Tab.link;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.AriaRole;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupsTest extends ConsoleTest {
    private void write(String topic, int count) {
        try (var producer = site.producer()) {
            for (int i = 0; i < count; i++) {
                var unused = producer.send(new ProducerRecord<>(
                        topic, 0, System.currentTimeMillis() - 600_000, new byte[1], new byte[100]));
            }
        }
    }

    private static int poll(KafkaConsumer<?, ?> consumer, int count) {
        var got = new AtomicInteger();
        await().atMost(PATIENCE)
                .pollInSameThread()
                .until(() -> got.addAndGet(consumer.poll(Duration.ofMillis(100)).count()) >= count);
        return got.get();
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aRunningGroupIsShownWithItsLagAndSteered(String kind) {
        String topic = "events-" + kind;
        String group = kind + "/?#%2F " + MARKUP;
        site.createTopic(topic, 2);
        write(topic, 10);
        try (var consumer = site.consumer(Map.of("group.id", group, "client.id", MARKUP, "group.protocol", kind))) {
            consumer.subscribe(List.of(topic));
            poll(consumer, 10);
            consumer.commitSync();
            write(topic, 25);

            asAdmin("/groups");
            Locator row = tab.rows("All groups").filter(new Locator.FilterOptions().setHasText(group));
            assertThat(row.locator("td").nth(3)).hasText("25");
            tab.screenshot("groups");
            link(tab.main(), group).click();
            assertThat(tab.page.getByRole(AriaRole.HEADING).first()).containsText(group);
            assertThat(tab.rows("Members").locator("td").first()).hasText(MARKUP);
            assertThat(tab.rows("Members")).containsText("2 partitions");
            assertThat(tab.region("Lag in time").locator(".latest")).hasText(Pattern.compile("1[0-9](\\.[0-9])? min"));
            poll(consumer, 25);
            consumer.commitSync();
            assertThat(tab.region("Lag in records").getByRole(AriaRole.IMG))
                    .hasAccessibleName("Lag in records: now 0, at most 25");
            tab.screenshot("group");

            tab.press("Pause").submit("Pause").told("The group is paused");
            assertThat(tab.main()).containsText("get no records until you resume it");
            write(topic, 5);
            assertThat(tab.region("Lag in records").locator(".latest")).hasText("5");
            assertThat(consumer.poll(Duration.ofSeconds(1))).isEmpty();
            tab.press("Resume").told("reads again");
            assertThat(poll(consumer, 5)).isEqualTo(5);
            consumer.commitSync();

            tab.press("Seek").choose("Move to", "offset").fill("Offset", "33").submit("Preview");
            assertThat(tab.dialog().locator("tbody tr").first().locator("td"))
                    .hasText(new String[] {topic + " / 0", "40", "33"});
            assertThat(site.get("/groups/" + Site.escaped(group) + "/lag")
                            .get("records")
                            .asInt())
                    .isZero();
            tab.screenshot("seek");
            tab.submit("Move").told("Moved 2 offsets");
            assertThat(tab.region("Lag in records").locator(".latest")).hasText("7");
        }
        assertThat(tab.region("Members")).containsText("No members");
        tab.press("Delete").submit("Delete").told("Deleted the group");
        assertThat(site.get("/groups").get("groups").findValuesAsText("group")).doesNotContain(group);
    }

    @Test
    void aClaimedGroupShowsHoldersAndTokens() {
        site.createTopic("shards", 2);
        write("shards", 8);
        String member = Site.escaped("<i>worker</i>");
        site.call(
                "PUT",
                "/groups/sharded/members/" + member,
                "{'topics': [{'name': 'shards'}], 'slots': 2, 'slot': 1, 'sessionTimeoutMs': 300000}");
        long token = site.call("PUT", "/groups/sharded/claims/shards/0", "{'member': '<i>worker</i>'}")
                .get("token")
                .asLong();
        site.call(
                "POST",
                "/groups/sharded/claims/shards/0/commit",
                "{'member': '<i>worker</i>', 'offset': 3, 'token': " + token + "}");

        asAdmin("/groups/sharded");

        assertThat(tab.rows("Claims")).hasCount(2);
        assertThat(tab.rows("Claims").first().locator("td")).containsText(new String[] {
            "shards / 0", "<i>worker</i>", String.format(Locale.US, "%,d", token), "3", "5", "min"
        });
        assertThat(tab.rows("Members").locator("td").nth(3)).hasText("1");
        tab.screenshot("claims");

        site.createTopic("unread", 1);
        assertThat(site.get("/groups?topic=unread").get("groups")).isEmpty();
        tab.open("/topics/shards/groups");
        assertThat(tab.rows("Groups that read it").getByRole(AriaRole.LINK)).hasText(new String[] {"sharded"});
        tab.screenshot("topic-groups");
    }

    @Test
    void aFlowRuleIsCreatedEditedDisabledAndDeleted() {
        asAdmin("/flow-rules");
        assertThat(tab.main()).containsText("No flow rules");
        tab.press("Create rule")
                .fill("Name", "backfill")
                .choose("Applies to", "clientId")
                .fill("Its name", MARKUP);
        tab.fill("Behind by more than", "1 GB").fill("Daily from", "22:00").fill("Until", "06:00");
        tab.fill("Each second, for each partition", "ten").submit("Save").refused("such as");
        tab.fill("Each second, for each partition", "1 MiB").screenshot("flow-rule-form");
        tab.submit("Save").told("Saved backfill");
        assertThat(tab.rows("All rules")).containsText("Client " + MARKUP);
        assertThat(tab.rows("All rules")).containsText("over 1 GB behind, 22:00 to 06:00 Europe/Berlin");
        tab.screenshot("flow-rules");

        tab.press("Create rule")
                .fill("Name", "backfill")
                .submit("Save")
                .refused("already")
                .submit("Cancel");
        tab.press("Disable backfill").told("is disabled");
        assertThat(tab.rows("All rules")).containsText("disabled");
        tab.press("Edit backfill")
                .fill("Pause after a fetch with records", "200 ms")
                .submit("Save")
                .told("Saved");
        JsonNode rule = site.get("/flow-rules").at("/rules/0/rule");
        assertThat(rule.get("enabled").asBoolean()).isFalse();
        assertThat(rule.at("/scope/clientId").asText()).isEqualTo(MARKUP);
        assertThat(rule.at("/effects/bytesPerSecond").asLong()).isEqualTo(1 << 20);
        assertThat(rule.at("/effects/pauseMs").asLong()).isEqualTo(200);

        tab.press("Delete backfill").submit("Delete").told("Deleted backfill");
        assertThat(site.get("/flow-rules").get("rules")).isEmpty();
    }
}
