package dev.headrace.systemtests.differential;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.WireClient;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

/** A running broker, and what it says about itself. */
record Side(Broker broker, String clusterId, int nodeId, Map<ApiKeys, Versions> advertised) {
    /** How long a scenario waits for a reply or a condition. */
    static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("differential.patienceSeconds", 60));

    record Versions(int oldest, int newest) {
        @Override
        public String toString() {
            return oldest == newest ? Integer.toString(oldest) : oldest + "-" + newest;
        }
    }

    static Side of(Broker broker) {
        try (var client = new WireClient(broker)) {
            var advertised = new EnumMap<ApiKeys, Versions>(ApiKeys.class);
            for (var api : client.call(new ApiVersionsRequestData(), 0, ApiVersionsResponseData.class)
                    .apiKeys()) {
                advertised.put(ApiKeys.forId(api.apiKey()), new Versions(api.minVersion(), api.maxVersion()));
            }
            var cluster = client.call(new DescribeClusterRequestData(), 0, DescribeClusterResponseData.class);
            int nodeId = cluster.brokers().iterator().next().brokerId();
            return new Side(broker, cluster.clusterId(), nodeId, advertised);
        }
    }

    WireClient connect() {
        return new WireClient(broker.address(), "differential", PATIENCE);
    }
}
