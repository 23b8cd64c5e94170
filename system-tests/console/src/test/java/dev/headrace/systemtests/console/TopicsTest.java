package dev.headrace.systemtests.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.headrace.systemtests.console.Site.MARKUP;
import static dev.headrace.systemtests.console.Tab.field;
import static dev.headrace.systemtests.console.Tab.link;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

class TopicsTest extends ConsoleTest {
    @Test
    void aTopicIsCreatedAlteredGrownAndDeleted() throws Exception {
        asAdmin("/topics")
                .press("Create topic")
                .fill("Name", MARKUP)
                .submit("Create")
                .refused("<img src=x");
        tab.fill("Name", "invoices")
                .fill("Partitions", "4")
                .fill("Settings", "retension.ms=1")
                .submit("Create")
                .refused("retention.ms");
        tab.fill("Settings", "retention.ms=86400000").screenshot("create-topic");
        tab.submit("Create").told("Created invoices");
        assertThat(tab.region("Records")).containsText("No records here");

        tab.press("Add partitions").fill("New total", "6").submit("Add").told("6 partitions");
        site.call(
                "POST", "/topics/invoices/records", "{'partition': 0, 'value': {'text': '" + "x".repeat(5000) + "'}}");
        link(tab.main(), "Partitions").click();
        assertThat(tab.rows("Partitions")).hasCount(6);
        assertThat(tab.rows("Partitions").first().locator(".badge")).hasCount(3);
        assertThat(tab.rows("Partitions").first()).containsText("5.1 kB");
        tab.screenshot("partitions");

        link(tab.main(), "Settings").click();
        tab.press("Edit durability").fill("Value", MARKUP).submit("Save").refused("page-cache");
        tab.fill("Value", "page-cache").submit("Save").told("Changed durability");
        tab.press("Reset retention.ms").submit("Reset").told("Reset retention.ms");
        assertThat(tab.rows("Settings in force").first()).containsText("page-cache");
        tab.screenshot("topic-settings");
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, "invoices");
        var settings = site.admin.describeConfigs(List.of(resource)).all().get().get(resource);
        assertThat(settings.get("durability").value()).isEqualTo("page-cache");
        assertThat(settings.get("retention.ms").isDefault()).isTrue();

        tab.press("Delete")
                .fill("Type 'invoices' to confirm", "invoice")
                .submit("Delete")
                .refused("Nothing was changed");
        assertThat(site.admin.listTopics().names().get()).contains("invoices");
        tab.fill("Type 'invoices' to confirm", "invoices").submit("Delete").told("Deleted invoices");
        assertThat(site.admin.listTopics().names().get()).doesNotContain("invoices");
    }

    @Test
    void aTopicThatTookTheNameMeanwhileIsNotDeleted() throws Exception {
        site.createTopic("reborn", 1);
        asAdmin("/topics/reborn").press("Delete").fill("Type 'reborn' to confirm", "reborn");
        site.admin.deleteTopics(List.of("reborn")).all().get();
        site.createTopic("reborn", 1);

        tab.submit("Delete").refused("created anew");

        assertThat(site.admin.listTopics().names().get()).contains("reborn");
    }

    @Test
    void aFormDoesNotStayOverThePageOfAnotherTopic() {
        site.createTopic("kept", 1);
        site.createTopic("scratch", 1);
        asAdmin("/topics/kept/settings").press("Edit retention.ms").fill("Value", "1");

        tab.open("/topics/scratch/settings");

        assertThat(tab.page.locator("h1")).containsText("scratch");
        assertThat(tab.page.locator("dialog")).hasCount(0);
    }

    @Test
    void aViewOfTagsIsCreatedReadAndDeleted() {
        site.createTopic("parcels", 2);
        for (String tag : List.of("de", "us", "fr")) {
            site.call(
                    "POST",
                    "/topics/parcels/records",
                    "{'value': {'text': 'to " + tag + "'}, 'headers': [{'name': 'tag', 'value': {'text': '" + tag
                            + "'}}]}");
        }
        asAdmin("/views").press("Create view").fill("Name", "parcels-eu").fill("Source topic", "parcels");
        tab.choose("Choose records", "tags")
                .fill("Tags", "de, fr")
                .submit("Create")
                .told("Created the view");
        assertThat(tab.rows("Records")).hasCount(2);
        assertThat(tab.region("Records")).not().containsText("to us");
        tab.screenshot("view");

        link(tab.page.locator("aside"), "Views").click();
        assertThat(tab.region("All views")).containsText("header tag is de or fr");
        tab.screenshot("views");
        link(tab.page.locator("aside"), "Topics").click();
        assertThat(tab.region("All topics")).containsText("parcels-eu");
        tab.screenshot("topics");
        link(tab.main(), "parcels-eu").click();
        tab.press("Delete").submit("Delete").told("Deleted parcels-eu");
        assertThat(site.get("/topics/parcels").get("views")).isEmpty();
    }

    @Test
    void aSettingOfTheClusterIsChangedAndReset() {
        asAdmin("/settings");
        field(tab.main(), "Filter settings in force").fill("log.retention.bytes");
        tab.press("Edit log.retention.bytes")
                .fill("Value", "777000000000")
                .submit("Save")
                .told("Changed");
        assertThat(site.get("/cluster/settings").toString()).contains("777000000000");
        field(tab.main(), "Filter settings in force").fill("retention");
        tab.screenshot("settings");
        tab.press("Reset log.retention.bytes").submit("Reset").told("Reset");
        assertThat(site.get("/cluster/settings").toString()).doesNotContain("777000000000");
    }
}
