package dev.headrace.coordinator.claimed;

/** Whether a group grants claims. */
enum Openness {
    OPEN("open"),
    AWAITING_SLOTS("awaiting-slots"),
    AWAITING_MEMBERS("awaiting-members");

    private final String label;

    Openness(String label) {
        this.label = label;
    }

    String label() {
        return label;
    }
}
