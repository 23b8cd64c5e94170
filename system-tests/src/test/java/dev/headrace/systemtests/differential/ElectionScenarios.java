package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.protocol.ApiKeys.ELECT_LEADERS;

/** ElectLeaders, as far as one broker can show it. */
final class ElectionScenarios {
    private ElectionScenarios() {}

    private static Request elect(Topic topic, Integer... partitions) {
        return request(ELECT_LEADERS, "topicPartitions: [{topic: ?, partitions: ?}]", topic, partitions);
    }

    @Scenario(ELECT_LEADERS)
    static void nothingToElect(Script s) {
        Topic topic = s.createTopic("t", 2);
        s.compare("led by the preferred replica", elect(topic, 0, 1));
        s.compare("missing partitions", elect(topic, 1, 2, -1));
        s.compare("a partition twice", elect(topic, 0, 0));
        s.compare("no partitions", elect(topic));
        s.compare("missing topic", elect(Topic.MISSING, 0));
        s.compare("no topics", request(ELECT_LEADERS, ""));
        if (s.version() >= 1) {
            s.compare("unclean, with a leader", elect(topic, 0).with("electionType: 1"));
            s.compare("unknown type", elect(topic, 0).with("electionType: 7"));
        }
    }
}
