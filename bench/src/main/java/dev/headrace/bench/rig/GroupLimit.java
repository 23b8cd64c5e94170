package dev.headrace.bench.rig;

import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Http;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A flow rule that limits one group, until it is closed. Kafka has no such thing, so there it does nothing. */
public final class GroupLimit implements AutoCloseable {
    private final List<HeadraceBroker> askedNodes;
    private final String path;

    /** The rate is shared equally among the partitions of a topic. */
    public GroupLimit(Subject subject, String group, long bytesPerSecond) {
        askedNodes = subject.cluster().nodes().get(0) instanceof HeadraceBroker node ? List.of(node) : List.of();
        path = "/api/v1/flow-rules/" + group;
        call(
                "PUT",
                "{\"scope\": {\"group\": \"" + group + "\"}, \"effects\": {\"bytesPerSecond\": "
                        + bytesPerSecond / Topic.PARTITIONS + "}}");
    }

    @Override
    public void close() {
        call("DELETE", null);
    }

    private void call(String method, @Nullable String json) {
        for (HeadraceBroker node : askedNodes) {
            Http.Reply reply = node.send(method, path, json);
            if (!reply.isOk()) {
                throw new IllegalStateException("Headrace refused to change a flow rule: " + reply.body());
            }
        }
    }
}
