package dev.headrace.systemtests.ecosystem;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.apache.kafka.common.IsolationLevel.READ_UNCOMMITTED;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Checks a running application, in the group {@code relay}, that copies {@code requests} to {@code debits} and
 * {@code credits} in transactions and aborts once on each value that ends in 7.
 */
final class RelayScenario {
    private static final int WAVE = 10;
    private static final int KEYS = 7;

    private final Site site;
    private final Endpoint nodes;
    private final List<Tail> outputs;
    private int sent;

    RelayScenario(Site site) {
        this.site = site;
        nodes = site.endpoint();
        outputs = List.of(nodes.tail("debits", READ_COMMITTED), nodes.tail("credits", READ_COMMITTED));
    }

    void check() {
        site.killEachNodeDuring(nodes, this::wave);

        Tail requests = nodes.tail("requests", READ_COMMITTED);
        site.await("the group is at the end")
                .untilAsserted(() -> assertThat(nodes.committed("relay")).isEqualTo(requests.endOffsets()));
        assertThat(requests.readToEnd()).hasSize(sent);
        for (Tail output : outputs) {
            assertThat(valuesByKey(output.readToEnd())).isEqualTo(valuesByKey(requests.records()));
        }
        assertThat(nodes.tail("debits", READ_UNCOMMITTED).readToEnd())
                .as("the log, which holds an aborted record from each wave")
                .hasSizeGreaterThanOrEqualTo(sent + sent / WAVE);
    }

    private void wave() {
        nodes.send(IntStream.range(sent, sent + WAVE)
                .mapToObj(number -> new ProducerRecord<>("requests", "account-" + number % KEYS, "request-" + number))
                .toList());
        sent += WAVE;
        outputs.forEach(output -> output.readAtLeast(sent));
    }

    private static Map<String, List<String>> valuesByKey(List<ConsumerRecord<String, String>> records) {
        return records.stream().collect(groupingBy(ConsumerRecord::key, mapping(ConsumerRecord::value, toList())));
    }
}
