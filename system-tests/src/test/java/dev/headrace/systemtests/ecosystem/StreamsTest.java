package dev.headrace.systemtests.ecosystem;

import static dev.headrace.systemtests.applications.StreamsShop.ID;
import static dev.headrace.systemtests.applications.StreamsShop.ORDERS;
import static dev.headrace.systemtests.applications.StreamsShop.PAYMENTS;
import static dev.headrace.systemtests.applications.StreamsShop.PAY_WITHIN_MS;
import static dev.headrace.systemtests.applications.StreamsShop.SALES;
import static dev.headrace.systemtests.applications.StreamsShop.TOTALS;
import static dev.headrace.systemtests.applications.StreamsShop.WINDOW_MS;
import static dev.headrace.systemtests.ecosystem.Endpoint.resultOf;
import static java.util.stream.Collectors.toMap;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("heavy")
class StreamsTest {
    private static final int WAVE = 40;
    private static final int CUSTOMERS = 12;
    private static final long ORDER_EVERY_MS = 20;

    @RegisterExtension
    final Site site = new Site();

    @TempDir
    Path directory;

    private final Random random = new Random(1);
    private final long startMs =
            System.currentTimeMillis() - Duration.ofHours(1).toMillis();
    private final List<String> expectedSales = new ArrayList<>();
    private final Map<String, Long> expectedTotals = new HashMap<>();
    private List<ProducerRecord<String, String>> paymentsToCome = new ArrayList<>();
    private int salesToCome;
    private int orders;

    @Test
    void exactlyOnceResultsEqualThoseComputedDirectly() {
        Endpoint nodes = site.endpoint();
        nodes.createTopics(ORDERS, PAYMENTS, SALES, TOTALS);
        Tail sales = nodes.tail(SALES, READ_COMMITTED);
        Tail totals = nodes.tail(TOTALS, READ_COMMITTED);
        Application first = startShop("first");

        site.killEachNodeDuring(nodes, () -> {
            sendWave(WAVE);
            sales.readAtLeast(expectedSales.size() - salesToCome);
        });
        // The successor has no state, so it must join and add to what it restores from the changelogs.
        sendWave(WAVE);
        first.kill();
        startShop("successor");
        sendWave(WAVE);
        sendWave(0);

        sales.readAtLeast(expectedSales.size());
        totals.readUntil("every sale is counted", () -> sum(latest(totals.records())) >= sum(expectedTotals));
        assertThat(sales.readToEnd())
                .map(sale -> sale.key() + " " + sale.value())
                .containsExactlyInAnyOrderElementsOf(expectedSales);
        assertThat(latest(totals.readToEnd())).isEqualTo(expectedTotals);
        assertThat(startOf(new TopicPartition(ID + "-by-customer-repartition", 0)))
                .as("the start of the repartition topic, which Streams trims")
                .isPositive();
    }

    private Application startShop(String name) {
        String state = directory.resolve(name).toString();
        return site.start(
                name, Application.java("StreamsShop", directory, site.endpoint().bootstrap(), state));
    }

    /** Sends new orders, and the payments for those of the wave before. Some are never paid, and some too late. */
    private void sendWave(int size) {
        List<ProducerRecord<String, String>> wave = paymentsToCome;
        paymentsToCome = new ArrayList<>();
        salesToCome = 0;
        for (int i = 0; i < size; i++) {
            long orderedMs = startMs + orders * ORDER_EVERY_MS;
            String order = "order-" + orders++;
            String customer = "customer-" + random.nextInt(CUSTOMERS);
            wave.add(new ProducerRecord<>(ORDERS, null, orderedMs, order, customer));
            if (random.nextInt(10) > 0) {
                pay(order, customer, orderedMs);
            }
        }
        site.endpoint().send(wave);
    }

    private void pay(String order, String customer, long orderedMs) {
        long amount = random.nextLong(1, 1_000);
        long paidMs = orderedMs + random.nextLong(PAY_WITHIN_MS * 5 / 4);
        paymentsToCome.add(new ProducerRecord<>(PAYMENTS, null, paidMs, order, Long.toString(amount)));
        if (paidMs - orderedMs <= PAY_WITHIN_MS) {
            salesToCome++;
            expectedSales.add(order + " " + customer + " " + amount);
            // A joined record has the later of the two times.
            expectedTotals.merge(customer + "@" + (paidMs - paidMs % WINDOW_MS), amount, Long::sum);
        }
    }

    private static Map<String, Long> latest(List<ConsumerRecord<String, String>> totals) {
        return totals.stream()
                .collect(toMap(ConsumerRecord::key, total -> Long.parseLong(total.value()), (earlier, later) -> later));
    }

    private static long sum(Map<String, Long> totals) {
        return totals.values().stream().mapToLong(Long::longValue).sum();
    }

    private long startOf(TopicPartition partition) {
        var earliest = site.endpoint().admin().listOffsets(Map.of(partition, OffsetSpec.earliest()));
        return resultOf(earliest.partitionResult(partition)).offset();
    }
}
