package dev.headrace.server.usage;

import dev.headrace.protocol.Scheduler;
import dev.headrace.server.calls.Asked;
import dev.headrace.server.groups.Coordinators.Here;
import java.util.List;
import org.apache.kafka.common.Uuid;

/** The questions about usage and sizes, for the fuzzer. */
public final class UsageCalls {
    private UsageCalls() {}

    public static List<Asked> of(Here here, Uuid topicId) {
        Scheduler thread = here.groups().thread();
        var lookup = new UsageLookup(here, new TrafficHistory(() -> 0, () -> 0, thread), () -> 1, thread);
        return List.of(lookup::ofNodes, () -> lookup.ofTopic(topicId));
    }
}
