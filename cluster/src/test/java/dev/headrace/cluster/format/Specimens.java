package dev.headrace.cluster.format;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import java.util.List;

/** The values whose format {@link FormatTest} pins, for the messages that carry them. */
public final class Specimens {
    /** One of each kind. The first forms a cluster. */
    public static final List<Command<?>> COMMANDS = FormatTest.HISTORY;

    public static final ClusterNode NODE = FormatTest.node(1, 1, "rack");

    private Specimens() {}
}
