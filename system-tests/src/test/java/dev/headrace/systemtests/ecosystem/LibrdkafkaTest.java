package dev.headrace.systemtests.ecosystem;

import dev.headrace.systemtests.harness.Checkout;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/** librdkafka speaks the older protocol of transactions, in which the client adds each partition. */
@Tag("installed-clients")
@EnabledIfSystemProperty(named = "interop.clients", matches = ".*confluent-kafka.*")
class LibrdkafkaTest {
    @RegisterExtension
    final Site site = new Site();

    @Test
    void aTransactionalProducerRelaysEachRecordOnce() {
        site.endpoint().createTopics("requests", "debits", "credits");
        String python = System.getProperty("interop.python");
        String program =
                Checkout.root().resolve("interop/python/confluent_relay.py").toString();
        site.start(
                "librdkafka",
                new ProcessBuilder(
                        python, "-B", "-E", "-s", program, site.endpoint().bootstrap()));

        new RelayScenario(site).check();
    }
}
