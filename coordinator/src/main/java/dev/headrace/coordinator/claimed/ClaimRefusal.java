package dev.headrace.coordinator.claimed;

import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/** A refusal that Kafka has no name for, or that comes with details for programs. */
public final class ClaimRefusal extends Refusal {
    private final String code;
    private final transient Map<String, String> details;

    private ClaimRefusal(Errors error, String code, String reason, Map<String, String> details) {
        super(error, reason);
        this.code = code;
        this.details = details;
    }

    /** The request is wrong, whatever the group's state. */
    static ClaimRefusal invalid(String code, String reason) {
        return new ClaimRefusal(Errors.INVALID_REQUEST, code, reason, Map.of());
    }

    /** The group's state forbids the request. */
    static ClaimRefusal conflict(String code, String reason) {
        return new ClaimRefusal(Errors.POLICY_VIOLATION, code, reason, Map.of());
    }

    static Refusal unknownMember(String groupId, String memberId) {
        return new Refusal(
                Errors.UNKNOWN_MEMBER_ID,
                "Member " + Text.quote(memberId) + " has no such session in group " + Text.quote(groupId)
                        + ". Drop its claims and register again.");
    }

    static Refusal staleToken(TopicPartition partition, String memberId, long token) {
        return conflict(
                "STALE_TOKEN",
                "Member " + Text.quote(memberId) + " does not hold " + Text.quote(partition.toString()) + " with token "
                        + token + ". Stop reading it, and send a heartbeat to learn why.");
    }

    ClaimRefusal with(String name, String value) {
        var more = new TreeMap<>(details);
        more.put(name, value);
        return new ClaimRefusal(error(), code, getMessage(), more);
    }

    @Override
    public String code() {
        return code;
    }

    public Map<String, String> details() {
        return details;
    }
}
