package dev.headrace.server.nodes;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The bodies of the calls that change nodes. A node is an id or an address. With {@code cluster}, a cluster of another
 * name refuses.
 */
public final class Requests {
    private Requests() {}

    /** For a node that the path names. */
    public record OfOne(boolean dryRun, @Nullable String cluster) {}

    /** Also for cancelling a removal. */
    public record Remove(
            List<String> nodes, boolean dryRun, @Nullable String cluster) {}

    /** It has either nodes or a rack. */
    public record Heal(
            @Nullable List<String> nodes,
            @Nullable String rack,
            boolean dryRun,
            @Nullable String cluster) {}

    /**
     * It has either nodes or a rack.
     *
     * @param epochs by node id, as a dry run gave them; a node that has run since then is refused
     */
    public record Forget(
            @Nullable List<String> nodes,
            @Nullable String rack,
            @Nullable Map<String, Long> epochs,
            boolean force,
            boolean acceptDataLoss,
            boolean dryRun,
            @Nullable String cluster) {}
}
