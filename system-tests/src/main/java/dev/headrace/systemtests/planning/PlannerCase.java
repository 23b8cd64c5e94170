package dev.headrace.systemtests.planning;

/** What the planner is faced with. */
public enum PlannerCase {
    AT_REST("at rest"),
    GROWN("a tenth of them new"),
    HEALING("a hundredth of them dead");

    public static final int REPLICAS_PER_NODE = 1000;

    private final String label;

    PlannerCase(String label) {
        this.label = label;
    }

    /** It describes the nodes. */
    public String label() {
        return label;
    }
}
