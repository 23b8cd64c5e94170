package dev.headrace.systemtests.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.headrace.systemtests.console.Site.MARKUP;
import static dev.headrace.systemtests.console.Site.PATIENCE;
import static dev.headrace.systemtests.console.Tab.button;
import static dev.headrace.systemtests.console.Tab.field;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ColorScheme;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class RecordsTest extends ConsoleTest {
    private final long startMs =
            Instant.now().truncatedTo(ChronoUnit.HOURS).minusSeconds(3600).toEpochMilli();

    /** Order i goes to partition i % 3 at second i, and has the amount i. */
    private void writeOrders(String topic, int count) {
        site.createTopic(topic, 3);
        try (var producer = site.producer()) {
            for (int i = 0; i < count; i++) {
                String value = "{\"order\":" + (9_007_199_254_740_993L + i) + ",\"amount\":" + i
                        + ",\"currency\":\"EUR\",\"items\":[{\"sku\":\"A-" + i % 7 + "\",\"count\":2}]}";
                var record = new ProducerRecord<>(
                        topic, i % 3, startMs + i * 1000L, ("customer-" + i).getBytes(UTF_8), value.getBytes(UTF_8));
                record.headers().add("tag", (i % 2 == 0 ? "eu" : "us").getBytes(UTF_8));
                var unused = producer.send(record);
            }
        }
    }

    private void expectKeys(int first, int last, int count) {
        assertThat(tab.rows("Records")).hasCount(count);
        assertThat(tab.rows("Records").first().locator("td").nth(3)).hasText("customer-" + first);
        assertThat(tab.rows("Records").last().locator("td").nth(3)).hasText("customer-" + last);
    }

    private Locator group(String name) {
        return tab.page.getByRole(
                AriaRole.GROUP, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    @Test
    void recordsAreFoundFromEitherEndAnOffsetOrATime() {
        writeOrders("orders", 120);
        asAdmin("/topics/orders");
        expectKeys(119, 70, 50);
        tab.press("Load more");
        expectKeys(119, 20, 100);
        tab.press("Load more");
        expectKeys(119, 0, 120);
        assertThat(button(tab.main(), "Load more")).hasCount(0);

        field(tab.main(), "Show").selectOption("oldest");
        expectKeys(0, 49, 50);

        field(tab.main(), "Show").selectOption("time");
        field(tab.main(), "Time")
                .fill(LocalDateTime.ofInstant(Instant.ofEpochMilli(startMs + 100_000), ZoneId.of("Europe/Berlin"))
                        .toString());
        tab.press("Search");
        expectKeys(100, 119, 20);

        field(tab.main(), "Show").selectOption("offset");
        field(tab.main(), "Offset").fill("35");
        field(tab.main(), "Partition").fill("1");
        tab.press("Search");
        expectKeys(106, 118, 5);
    }

    @Test
    void aFilterIsTriedAndSavedAsAViewThatAKafkaClientReads() {
        writeOrders("payments", 120);
        asAdmin("/topics/payments");
        Locator filter = field(tab.main(), "Filter");
        filter.fill("value.amount >");
        filter.press("Enter");
        assertThat(tab.main().getByRole(AriaRole.ALERT)).containsText("column");
        filter.fill("value.missing == 1");
        filter.press("Enter");
        assertThat(tab.region("Records")).containsText("no answer for 120");
        filter.fill("value.amount > 109 && headers.tag == \"eu\"");
        filter.press("Enter");
        expectKeys(118, 110, 5);

        tab.press("Offset 39 of partition 1");
        assertThat(group("Value").locator("pre")).containsText("\"order\": 9007199254741111,");
        tab.screenshot("records");
        tab.page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(ColorScheme.DARK));
        tab.screenshot("records-dark");

        tab.press("Save as view").fill("Name", "large-eu").submit("Create").told("Created the view large-eu");
        assertThat(tab.main()).containsText("Shows the records of payments where value.amount > 109");
        expectKeys(118, 110, 5);
        assertThat(read("large-eu", 5).stream().map(record -> new String(record.key(), UTF_8)))
                .contains("customer-110", "customer-118");
    }

    @Test
    void theLiveTailShowsNewRecordsOfAllLeadersAndMissesNoneWhilePaused() {
        writeOrders("clicks", 3);
        asAdmin("/topics/clicks");
        field(tab.main(), "Show").selectOption("live");
        assertThat(tab.region("Records")).containsText("Waiting for records");
        for (int partition = 0; partition < 3; partition++) {
            site.call(
                    "POST",
                    "/topics/clicks/records",
                    "{'partition': " + partition + ", 'key': {'text': 'customer-" + (10 + partition) + "'}}");
            expectKeys(10 + partition, 10, partition + 1);
        }
        tab.screenshot("live");

        tab.press("Pause");
        site.call("POST", "/topics/clicks/partitions", "{'total': 4}");
        site.call("POST", "/topics/clicks/records", "{'partition': 3, 'key': {'text': 'customer-13'}}");
        tab.press("Resume");
        expectKeys(13, 10, 4);
    }

    @Test
    void whatTheFormProducesArrivesAsItWasTypedAndIsShownAsText() {
        site.createTopic("typed", 5);
        asAdmin("/topics/typed")
                .press("Produce")
                .fill("Key", MARKUP)
                .fill("Value", MARKUP + "\nß")
                .choose("The value is", "json");
        tab.submit("Add a header")
                .fill("Header 1", MARKUP)
                .fill("Value of header 1", MARKUP)
                .submit("Produce")
                .refused("not JSON");
        tab.screenshot("produce");
        tab.choose("The value is", "text").submit("Produce").told("at offset 0");

        tab.rows("Records").first().click();
        assertThat(group("Key").locator("pre")).hasText(MARKUP);
        assertThat(group("Value").locator("pre")).hasText(MARKUP + "\nß");
        assertThat(group("Headers").locator("td")).hasText(new String[] {MARKUP, MARKUP});
        tab.screenshot("markup");
        ConsumerRecord<byte[], byte[]> record = read("typed", 1).get(0);
        assertThat(record.value()).isEqualTo((MARKUP + "\nß").getBytes(UTF_8));
        assertThat(record.headers().lastHeader(MARKUP).value()).isEqualTo(MARKUP.getBytes(UTF_8));
        try (var producer = site.producer()) {
            assertThat(producer.send(new ProducerRecord<>("typed", MARKUP.getBytes(UTF_8), new byte[0])))
                    .succeedsWithin(PATIENCE)
                    .extracting(RecordMetadata::partition)
                    .isEqualTo(record.partition());
        }
    }

    @Test
    void binaryNullAndLongValuesAreShownForWhatTheyAre() {
        site.createTopic("odd", 1);
        site.call("POST", "/topics/odd/records", "{'value': {'text': '" + "long ".repeat(10_000) + "END'}}");
        asAdmin("/topics/odd")
                .press("Produce")
                .fill("Key", "gone")
                .choose("The value is", "null")
                .submit("Produce")
                .told("at offset 1");
        tab.press("Produce")
                .fill("Value", "00 ff 48 69 0")
                .choose("The value is", "hex")
                .submit("Produce")
                .refused("two digits");
        tab.fill("Value", "00 ff 48 69").submit("Produce").told("at offset 2");

        assertThat(tab.rows("Records").first()).containsText("binary 00 ff 48 69");
        assertThat(tab.rows("Records").nth(1).locator("td").last()).hasText("null");
        tab.press("Offset 2 of partition 0");
        assertThat(group("Value").locator("pre")).containsText("00 ff 48 69 ··Hi");
        tab.screenshot("binary");
        tab.page.context().grantPermissions(List.of("clipboard-read", "clipboard-write"));
        tab.press("Copy").told("Copied.");
        assertThat(tab.page.evaluate("navigator.clipboard.readText()")).isEqualTo("00 ff 48 69");
        tab.press("Base64");
        assertThat(group("Value").locator("pre")).hasText("AP9IaQ==");
        tab.press("Offset 2 of partition 0").press("Offset 0 of partition 0");
        assertThat(group("Value")).containsText("50 kB");
        assertThat(group("Value")).not().containsText("END");
        tab.press("Load up to 1 MiB");
        assertThat(group("Value")).containsText("long END");

        field(tab.main(), "Contains").fill("g END");
        tab.press("Search");
        assertThat(tab.region("Records")).containsText("1 record shown; 3 looked at");
    }

    private List<ConsumerRecord<byte[], byte[]>> read(String topic, int count) {
        var records = new ArrayList<ConsumerRecord<byte[], byte[]>>();
        try (var consumer = site.consumer(Map.of())) {
            consumer.assign(consumer.partitionsFor(topic).stream()
                    .map(each -> new TopicPartition(topic, each.partition()))
                    .toList());
            await().atMost(PATIENCE).pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
                return records.size() == count;
            });
        }
        return records;
    }
}
