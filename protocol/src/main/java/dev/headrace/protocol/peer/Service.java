package dev.headrace.protocol.peer;

/** What a link is for. Each has links of its own, so that records never delay a heartbeat. */
public enum Service {
    FORMING(1),
    CONTROL(2),
    REPLICATION(3),
    REPORTS(4),
    CALLS(5);

    private final byte code;

    Service(int code) {
        this.code = (byte) code;
    }

    /** Its name on the wire. */
    public byte code() {
        return code;
    }
}
