package dev.headrace.systemtests.differential;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.WireClient;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** A running broker, what it says about itself, and as whom connections log in, if they do. */
record Side(Broker broker, String clusterId, int nodeId, Map<ApiKeys, Versions> advertised, String user) {
    /** How long a scenario waits for a reply or a condition. */
    static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("differential.patienceSeconds", 60));

    record Versions(int oldest, int newest) {
        @Override
        public String toString() {
            return oldest == newest ? Integer.toString(oldest) : oldest + "-" + newest;
        }
    }

    static Side of(Broker broker) {
        return of(broker, null);
    }

    static Side of(Broker broker, String user) {
        try (var client = loggedIn(new WireClient(broker), user)) {
            var advertised = new EnumMap<ApiKeys, Versions>(ApiKeys.class);
            for (var api : client.call(new ApiVersionsRequestData(), 0, ApiVersionsResponseData.class)
                    .apiKeys()) {
                advertised.put(ApiKeys.forId(api.apiKey()), new Versions(api.minVersion(), api.maxVersion()));
            }
            var cluster = client.call(new DescribeClusterRequestData(), 0, DescribeClusterResponseData.class);
            int nodeId = cluster.brokers().iterator().next().brokerId();
            return new Side(broker, cluster.clusterId(), nodeId, advertised, user);
        }
    }

    WireClient connect() {
        return loggedIn(new WireClient(broker.address(), "differential", PATIENCE), user);
    }

    Side as(String other) {
        return new Side(broker, clusterId, nodeId, advertised, other);
    }

    private static WireClient loggedIn(WireClient client, String user) {
        if (user != null) {
            client.call(new SaslHandshakeRequestData().setMechanism("PLAIN"), 1);
            byte[] login = ("\0" + user + "\0" + Secured.passwordOf(user)).getBytes(StandardCharsets.UTF_8);
            var reply = client.call(
                    new SaslAuthenticateRequestData().setAuthBytes(login), 1, SaslAuthenticateResponseData.class);
            if (reply.errorCode() != Errors.NONE.code()) {
                throw new AssertionError(user + " cannot log in: " + reply.errorMessage());
            }
        }
        return client;
    }
}
