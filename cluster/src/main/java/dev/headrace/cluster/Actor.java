package dev.headrace.cluster;

import dev.headrace.protocol.Text;

/**
 * Who asked for a change. Long text is cut.
 *
 * @param principal as Kafka writes one, such as {@code User:ada}
 * @param client what the program calls itself: its Kafka client id or HTTP user agent. Nothing vouches for it
 */
public record Actor(String principal, String address, String client) {
    /** The cluster itself. No login can give a principal of this type. */
    public static final Actor SYSTEM = new Actor("System:headrace", "", "");

    private static final int MAX_PRINCIPAL_BYTES = 256;
    private static final int MAX_OTHER_BYTES = 128;

    public Actor {
        principal = Text.cut(principal, MAX_PRINCIPAL_BYTES);
        address = Text.cut(address, MAX_OTHER_BYTES);
        client = Text.cut(client, MAX_OTHER_BYTES);
    }
}
