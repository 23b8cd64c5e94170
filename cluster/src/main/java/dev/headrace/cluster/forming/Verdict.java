package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Endpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a node has to say about the one that called it. */
sealed interface Verdict {
    /** Nothing yet. If the caller waits for something, this is what. */
    record Pending(String why) implements Verdict {}

    /** The caller can never join as it is. */
    record Refused(String why) implements Verdict {}

    /** The caller wanted to join, and is now among these, all the members. */
    record Admitted(List<ClusterNode> members) implements Verdict {}

    /**
     * The caller is a member.
     *
     * @param entry as the cluster has it
     * @param controller the peer address of the controller, if one is known
     */
    record Known(ClusterNode entry, @Nullable Endpoint controller) implements Verdict {}

    /** The caller was a member. */
    record Departed(Departure departure) implements Verdict {}
}
