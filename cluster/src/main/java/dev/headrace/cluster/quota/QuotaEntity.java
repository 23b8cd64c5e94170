package dev.headrace.cluster.quota;

import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsLast;
import static org.apache.kafka.common.quota.ClientQuotaEntity.CLIENT_ID;
import static org.apache.kafka.common.quota.ClientQuotaEntity.USER;

import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Whom a quota is for. Each part is a name, {@link #DEFAULT}, or null if it makes no difference. */
public record QuotaEntity(@Nullable String user, @Nullable String clientId) implements Comparable<QuotaEntity> {
    /** Every user or client id, each for itself. Kafka refuses empty names, so this is nobody's. */
    public static final String DEFAULT = "";

    public static final int MAX_NAME_CHARS = 512;

    private static final Comparator<QuotaEntity> ORDER = Comparator.comparing(
                    QuotaEntity::user, nullsLast(Comparator.<String>naturalOrder()))
            .thenComparing(QuotaEntity::clientId, nullsLast(naturalOrder()));

    /** From Kafka's form, in which a null name is the default. Throws a {@link Refusal} for what cannot have a quota. */
    public static QuotaEntity of(Map<String, @Nullable String> parts) {
        if (parts.isEmpty()) {
            throw invalid("A quota needs a user, a client-id or both");
        }
        for (Map.Entry<String, @Nullable String> part : parts.entrySet()) {
            String type = part.getKey();
            String name = part.getValue();
            if (!type.equals(USER) && !type.equals(CLIENT_ID)) {
                throw invalid("Quotas are enforced by user and client-id, not by " + Text.quote(type));
            }
            if (name != null && (name.isEmpty() || name.length() > MAX_NAME_CHARS)) {
                throw invalid("Give the " + type + " a name of 1 to " + MAX_NAME_CHARS
                        + " characters, or none for the default");
            }
        }
        return new QuotaEntity(part(parts, USER), part(parts, CLIENT_ID));
    }

    private static @Nullable String part(Map<String, @Nullable String> parts, String type) {
        String name = parts.get(type);
        return name == null && parts.containsKey(type) ? DEFAULT : name;
    }

    static Refusal invalid(String message) {
        return new Refusal(Errors.INVALID_REQUEST, message);
    }

    /** In Kafka's form. */
    public Map<String, @Nullable String> parts() {
        Map<String, @Nullable String> parts = new LinkedHashMap<>();
        if (user != null) {
            parts.put(USER, user.equals(DEFAULT) ? null : user);
        }
        if (clientId != null) {
            parts.put(CLIENT_ID, clientId.equals(DEFAULT) ? null : clientId);
        }
        return parts;
    }

    @Override
    public int compareTo(QuotaEntity other) {
        return ORDER.compare(this, other);
    }
}
