package dev.headrace.server.lag;

import dev.headrace.protocol.PartitionId;
import dev.headrace.server.calls.Asked;
import dev.headrace.server.filter.Filters;
import dev.headrace.server.groups.Coordinators.Here;
import java.util.List;

/** The question about lag, for the fuzzer. */
public final class LagCalls {
    private LagCalls() {}

    public static Asked of(Here here, Filters filters, PartitionId partition) {
        var lookup = new LagLookup(here, filters, here.groups().thread());
        return () -> lookup.of(List.of(new LagLookup.Position(partition, 1)));
    }
}
