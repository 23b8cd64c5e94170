package dev.headrace.bench.rig;

/** How many nodes each broker has. Every node holds a replica of every partition. */
public enum Layout {
    ONE_NODE(1, "single"),
    /** Its clients speak TLS. */
    ONE_NODE_WITH_TLS(1, "single"),
    THREE_NODES(3, "cluster");

    private final int nodes;
    private final String groupName;

    Layout(int nodes, String groupName) {
        this.nodes = nodes;
        this.groupName = groupName;
    }

    int nodes() {
        return nodes;
    }

    /** Selects all scenarios of this layout on the command line. */
    public String groupName() {
        return groupName;
    }
}
