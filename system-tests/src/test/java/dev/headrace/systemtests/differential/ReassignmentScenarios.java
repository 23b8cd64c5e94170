package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.protocol.ApiKeys.ALTER_PARTITION_REASSIGNMENTS;
import static org.apache.kafka.common.protocol.ApiKeys.LIST_PARTITION_REASSIGNMENTS;

/** Reassignments, as far as one broker can show them. */
final class ReassignmentScenarios {
    private ReassignmentScenarios() {}

    private static Request reassign(Topic topic, int partition, String replicas) {
        return request(
                ALTER_PARTITION_REASSIGNMENTS,
                "topics: [{name: ?, partitions: [{partitionIndex: ?, replicas: " + replicas + "}]}]",
                topic.name(),
                partition);
    }

    @Scenario(ALTER_PARTITION_REASSIGNMENTS)
    static void nowhereToGo(Script s) {
        Topic topic = s.createTopic("t", 2);
        String here = "[" + s.nodeId() + "]";
        s.compare("where it is", reassign(topic, 0, here));
        s.compare("nothing to cancel", reassign(topic, 0, "null"));
        s.compare("no replicas", reassign(topic, 0, "[]"));
        s.compare("unknown node", reassign(topic, 0, "[999]"));
        s.compare("negative node", reassign(topic, 0, "[-1]"));
        s.compare("a node twice", reassign(topic, 0, "[" + s.nodeId() + ", " + s.nodeId() + "]"));
        s.compare("missing partition", reassign(topic, 2, here));
        s.compare("missing topic", reassign(Topic.MISSING, 0, here));
        s.compare("cancel for a missing topic", reassign(Topic.MISSING, 0, "null"));
        s.compare("no topics", request(ALTER_PARTITION_REASSIGNMENTS, ""));
        if (s.version() >= 1) {
            String fixed = "allowReplicationFactorChange: false";
            s.compare("the same factor", reassign(topic, 1, here).with(fixed));
            s.compare(
                    "another factor, and an unknown node",
                    reassign(topic, 1, "[" + s.nodeId() + ", 999]").with(fixed));
            s.compare(
                    "the same factor, nothing to cancel",
                    reassign(topic, 1, "null").with(fixed));
        }
    }

    @Scenario(LIST_PARTITION_REASSIGNMENTS)
    static void nothingMoves(Script s) {
        Topic topic = s.createTopic("t", 1);
        String named = "topics: [{name: ?, partitionIndexes: [0, 1, -1]}]";
        s.compare("all", request(LIST_PARTITION_REASSIGNMENTS, "topics: null"));
        s.compare("some partitions", request(LIST_PARTITION_REASSIGNMENTS, named, topic.name()));
        s.compare("missing topic", request(LIST_PARTITION_REASSIGNMENTS, named, Topic.MISSING.name()));
    }
}
