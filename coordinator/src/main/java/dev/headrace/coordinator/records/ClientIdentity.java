package dev.headrace.coordinator.records;

/**
 * What tells a member's requests from those of others, as far as a partition's leader can see.
 *
 * @param host as Kafka shows it: {@code /127.0.0.1}
 * @param principal with its type: {@code User:alice}
 */
public record ClientIdentity(String clientId, String host, String principal) {
    public static ClientIdentity read(FieldReader in) {
        return new ClientIdentity(in.text(), in.text(), in.text());
    }

    public void write(FieldWriter out) {
        out.text(clientId).text(host).text(principal);
    }
}
