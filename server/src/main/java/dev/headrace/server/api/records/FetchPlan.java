package dev.headrace.server.api.records;

import dev.headrace.server.api.Call;
import java.util.List;

/** A fetch with its session unfolded and the node's limits applied. */
record FetchPlan(
        List<FetchTarget> targets,
        int minBytes,
        int maxBytes,
        long maxWaitMs,
        boolean readCommitted,
        boolean fromReplica,
        Racks.Choice racks,
        Call reader) {}
