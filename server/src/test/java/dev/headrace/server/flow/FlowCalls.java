package dev.headrace.server.flow;

import dev.headrace.cluster.flow.FlowRules;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.steer.Held;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Scheduler;
import dev.headrace.server.calls.Asked;
import dev.headrace.server.groups.Coordinators.Here;
import java.util.List;
import java.util.Set;

/** The question of what flow rules hold back, for the fuzzer. */
public final class FlowCalls {
    private FlowCalls() {}

    public static Asked of(Here here, PartitionId partition) {
        Scheduler thread = here.groups().thread();
        var gate = new FlowGate(null, () -> FlowRules.NONE, (read, reader) -> List.of(), thread);
        var survey = new Survey(here, gate, thread);
        var held = new Held("group", new ClientIdentity("client", "host", "User:ada"), Set.of(partition));
        return () -> survey.of(List.of(held));
    }
}
