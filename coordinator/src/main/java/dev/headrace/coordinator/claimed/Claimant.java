package dev.headrace.coordinator.claimed;

import dev.headrace.cluster.acl.Rights;
import dev.headrace.coordinator.group.Group;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.Collection;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/**
 * Who makes a call. Every member is told the others' ids and tokens, so those prove nothing; the principal does.
 *
 * @param principal null for one that may act for any member
 */
record Claimant(@Nullable String principal, Rights rights) {
    static final Claimant TRUSTED = new Claimant(null, Rights.UNLIMITED);

    /** A member that does not exist is left for the decision to refuse. */
    void checkOwns(@Nullable Group group, String memberId) {
        Member member = group instanceof ClaimedGroup claimed
                ? claimed.roster().members().get(memberId)
                : null;
        if (principal != null && member != null && !member.client().principal().equals(principal)) {
            throw new Refusal(
                    Errors.GROUP_AUTHORIZATION_FAILED,
                    "Member " + Text.quote(memberId) + " belongs to another principal than " + Text.quote(principal)
                            + ". Choose another member id.");
        }
    }

    /** Tags do not narrow it: the member chose them, and could choose any. */
    void checkReads(Collection<String> topics) {
        topics.forEach(topic -> rights.require(AclOperation.READ, ResourceType.TOPIC, topic));
    }

    boolean sees(String topic) {
        return rights.onTopic(AclOperation.DESCRIBE, topic);
    }
}
