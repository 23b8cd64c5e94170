package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.group.WireText;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** How large a group may grow, so that its memory is bounded and each of its decisions fits in one batch. */
final class Limits {
    /** Of all the topics that the members read. A member's target and holding take up to 52 bytes for each. */
    static final int MAX_PARTITIONS = 150_000;

    static final int MAX_MEMBER_BYTES = 1 << 20;
    static final int MAX_GROUP_BYTES = 32 << 20;

    /** What removing every member at once would write. */
    static final int MAX_KEY_BYTES = 4 << 20;

    /** Distinct regular expressions, as each is tried on every topic. */
    static final int MAX_REGEXES = 100;

    private static final int KEYS_PER_MEMBER = 3;
    private static final int KEY_OVERHEAD_BYTES = 42;

    private final String groupId;
    private final Map<String, Integer> usersByRegex = new HashMap<>();
    private long memberBytes;
    private long keyBytes;

    Limits(String groupId) {
        this.groupId = groupId;
    }

    /** Counts a member in (1) or out (-1). */
    void count(String memberId, Member member, int sign) {
        memberBytes += sign * member.sizeBytes();
        keyBytes += sign * keyBytes(memberId);
        if (!member.interest().regex().isEmpty()) {
            usersByRegex.merge(member.interest().regex(), sign, (a, b) -> a + b == 0 ? null : a + b);
        }
    }

    /** A live view. */
    Set<String> regexes() {
        return Collections.unmodifiableSet(usersByRegex.keySet());
    }

    boolean areKept() {
        return memberBytes <= MAX_GROUP_BYTES && keyBytes <= MAX_KEY_BYTES && usersByRegex.size() <= MAX_REGEXES;
    }

    /** Refuses a member that no group could take, or that newly names a topic which the rules forbid. */
    static void checkAlone(Member member, @Nullable Member before, GroupRules rules) {
        if (member.sizeBytes() > MAX_MEMBER_BYTES) {
            throw new Refusal(
                    Errors.GROUP_MAX_SIZE_REACHED,
                    "A member's ids and subscription may take " + MAX_MEMBER_BYTES
                            + " bytes. Subscribe to fewer topics, or use a regular expression.");
        }
        if (!member.fitsInReplies()) {
            throw new Refusal(Errors.INVALID_REQUEST, "An id or a topic's name is too long. Choose a shorter one.");
        }
        for (String topic : member.interest().topics()) {
            // One that it named before the rule was made is only taken away, so that the member goes on with the rest.
            if (!rules.allows(topic) && (before == null || !before.interest().names(topic))) {
                throw new Refusal(
                        Errors.TOPIC_AUTHORIZATION_FAILED,
                        "The group's policy does not let it read " + Text.quote(topic)
                                + ". Unsubscribe, or change it with `headrace group policy`.");
            }
        }
    }

    /** Refuses a member that there is no room for, even in place of the one that it replaces. */
    void checkRoom(String memberId, Member member, String replacedId, @Nullable Member replaced) {
        var after = new Limits(groupId);
        after.usersByRegex.putAll(usersByRegex);
        after.memberBytes = memberBytes;
        after.keyBytes = keyBytes;
        if (replaced != null) {
            after.count(replacedId, replaced, -1);
        }
        after.count(memberId, member, 1);
        if (after.usersByRegex.size() > MAX_REGEXES) {
            throw new Refusal(
                    Errors.GROUP_MAX_SIZE_REACHED,
                    "A group's members may use " + MAX_REGEXES
                            + " different regular expressions. Let them share some.");
        }
        if (!after.areKept()) {
            throw new Refusal(
                    Errors.GROUP_MAX_SIZE_REACHED,
                    "The ids and subscriptions of the group's members take too much room. Split it into smaller groups.");
        }
    }

    private long keyBytes(String memberId) {
        return KEYS_PER_MEMBER
                * ((long) KEY_OVERHEAD_BYTES + WireText.sizeBytes(groupId) + WireText.sizeBytes(memberId));
    }
}
