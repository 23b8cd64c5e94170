package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.classic.MemberProfile;
import dev.headrace.coordinator.classic.MemberProfile.Protocol;
import dev.headrace.coordinator.group.WireText;
import dev.headrace.coordinator.records.ClientIdentity;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.jspecify.annotations.Nullable;

/**
 * What a member has said of itself.
 *
 * @param instanceId set for a static member
 * @param assignor the one that it asks for, if any
 * @param classic set if it uses JoinGroup and SyncGroup
 */
record Member(
        @Nullable String instanceId,
        @Nullable String rack,
        ClientIdentity client,
        int rebalanceTimeoutMs,
        Interest interest,
        @Nullable String assignor,
        @Nullable Classic classic) {

    /** What a classic group would need to know of the member besides. There is at least one protocol. */
    record Classic(int sessionTimeoutMs, List<Protocol> protocols) {
        boolean supports(String protocolName) {
            return protocols.stream().anyMatch(protocol -> protocol.name().equals(protocolName));
        }
    }

    static Member ofClassic(MemberProfile profile, ConsumerProtocolSubscription subscription) {
        String rack = subscription.rackId();
        return new Member(
                profile.instanceId(),
                rack == null || rack.isEmpty() ? null : rack,
                profile.client(),
                profile.rebalanceTimeoutMs(),
                new Interest(Interest.normalized(subscription.topics()), ""),
                null,
                new Classic(profile.sessionTimeoutMs(), profile.protocols()));
    }

    boolean isClassic() {
        return classic != null;
    }

    Classic asClassic() {
        return Objects.requireNonNull(classic, "not a classic member");
    }

    /** Whether an assignor would be told the same of both. */
    boolean isAssignedLike(Member other) {
        return interest.equals(other.interest)
                && Objects.equals(rack, other.rack)
                && Objects.equals(assignor, other.assignor);
    }

    /** Whether all its text can be sent back. */
    boolean fitsInReplies() {
        return WireText.fits(instanceId)
                && WireText.fits(rack)
                && WireText.fits(client.clientId())
                && interest.topics().stream().allMatch(WireText::fits);
    }

    /** As stored, but for a few fields of fixed size. */
    long sizeBytes() {
        long sizeBytes = (long) WireText.sizeBytes(instanceId)
                + WireText.sizeBytes(rack)
                + WireText.sizeBytes(client)
                + WireText.sizeBytes(interest.regex());
        for (String topic : interest.topics()) {
            sizeBytes += Integer.BYTES + WireText.sizeBytes(topic);
        }
        if (classic != null) {
            for (Protocol protocol : classic.protocols()) {
                sizeBytes += 2L * Integer.BYTES
                        + WireText.sizeBytes(protocol.name())
                        + protocol.metadata().get().length;
            }
        }
        return sizeBytes;
    }
}
