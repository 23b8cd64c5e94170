package dev.headrace.coordinator.classic;

import dev.headrace.coordinator.records.ClientIdentity;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * What a member of a classic group said of itself when it last joined.
 *
 * @param instanceId set for a static member (KIP-345)
 * @param protocols most preferred first, each name once
 */
public record MemberProfile(
        @Nullable String instanceId,
        ClientIdentity client,
        int sessionTimeoutMs,
        int rebalanceTimeoutMs,
        List<Protocol> protocols) {

    /** A protocol that the member can follow, and the bytes that the leader gets if it is chosen. */
    public record Protocol(String name, Bytes metadata) {}

    public @Nullable Bytes metadataFor(@Nullable String protocolName) {
        for (Protocol protocol : protocols) {
            if (protocol.name().equals(protocolName)) {
                return protocol.metadata();
            }
        }
        return null;
    }
}
