package dev.headrace.coordinator.classic;

import dev.headrace.coordinator.classic.MemberProfile.Protocol;
import dev.headrace.coordinator.group.WireText;
import dev.headrace.coordinator.records.ClientIdentity;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * A JoinGroup request, with the differences between its versions resolved.
 *
 * @param memberId empty for a client that has none yet
 * @param reason the client's own words on why it joins (KIP-800)
 */
public record Join(
        String groupId,
        String memberId,
        String protocolType,
        MemberProfile profile,
        short version,
        @Nullable String reason) {

    /** The most ids that a group may have handed out and not yet seen used. Past it, clients are told to try again. */
    public static final int MAX_INVITED = 10_000;

    private static final int MAX_ID_PREFIX_CODE_POINTS = 255;

    public static Join of(JoinGroupRequestData request, short version, ClientIdentity client) {
        var protocols = new LinkedHashMap<String, Protocol>();
        request.protocols()
                .forEach(each ->
                        protocols.putIfAbsent(each.name(), new Protocol(each.name(), Bytes.wrap(each.metadata()))));
        var profile = new MemberProfile(
                request.groupInstanceId(),
                client,
                request.sessionTimeoutMs(),
                version == 0 ? request.sessionTimeoutMs() : request.rebalanceTimeoutMs(),
                List.copyOf(protocols.values()));
        return new Join(
                request.groupId(), request.memberId(), request.protocolType(), profile, version, request.reason());
    }

    /** Whether all the text that would be stored can be sent back. */
    public boolean fitsInReplies() {
        return WireText.fits(protocolType)
                && WireText.fits(profile.instanceId())
                && WireText.fits(profile.client().clientId())
                && profile.protocols().stream().allMatch(protocol -> WireText.fits(protocol.name()));
    }

    /** An id for a client that has none yet. */
    public String newMemberId(UUID unique) {
        return idPrefix() + unique;
    }

    private String idPrefix() {
        String prefix = profile.instanceId() != null
                ? profile.instanceId()
                : profile.client().clientId();
        int kept = Math.min(MAX_ID_PREFIX_CODE_POINTS, prefix.codePointCount(0, prefix.length()));
        return prefix.substring(0, prefix.offsetByCodePoints(0, kept)) + "-";
    }

    /**
     * Whether a newcomer is first sent away to come back with the id that it is given (KIP-394). Kafka spares static
     * members that. But one that still owns partitions has lost a membership, as to a seek, and a cooperative
     * librdkafka would read on from its old positions: only this answer makes it let go of them.
     */
    public boolean needsInvitation() {
        return version >= 4 && (profile.instanceId() == null || ownsPartitions());
    }

    /** Whether the invitation that it has come back with was made to a member like it, static or not. */
    public boolean fitsInvitation() {
        return profile.instanceId() == null || memberId.startsWith(idPrefix());
    }

    private boolean ownsPartitions() {
        return ConsumerBytes.PROTOCOL_TYPE.equals(protocolType)
                && profile.protocols().stream()
                        .flatMap(protocol -> ConsumerBytes.subscription(protocol.metadata()).stream())
                        .flatMap(subscription -> subscription.ownedPartitions().stream())
                        .anyMatch(topic -> !topic.partitions().isEmpty());
    }

    /** Whether the client can lead without assigning (KIP-814). */
    boolean canSkipAssignment() {
        return version >= 9;
    }
}
