package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.protocol.ApiKeys.UNREGISTER_BROKER;

/** UnregisterBroker, as far as it leaves the one broker there. */
final class BrokerScenarios {
    private BrokerScenarios() {}

    @Scenario(UNREGISTER_BROKER)
    static void unregisterUnknown(Script s) {
        s.compare("an id that no broker has had", request(UNREGISTER_BROKER, "brokerId: 999"));
        s.compare("a negative id", request(UNREGISTER_BROKER, "brokerId: -1"));
    }
}
