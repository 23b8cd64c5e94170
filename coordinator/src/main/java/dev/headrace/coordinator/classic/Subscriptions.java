package dev.headrace.coordinator.classic;

import dev.headrace.coordinator.records.MemberProfile;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.utils.Bytes;

/** Reads the topics out of members' metadata, which is possible for the protocol type {@code consumer} alone. */
final class Subscriptions {
    private Subscriptions() {}

    static Optional<Predicate<String>> of(Roster roster) {
        if (roster.members().isEmpty()) {
            return Optional.of(topic -> false);
        }
        if (!"consumer".equals(roster.generation().protocolType())) {
            return Optional.empty();
        }
        var topics = new HashSet<String>();
        for (MemberProfile member : roster.members().values()) {
            Bytes metadata = member.metadataFor(roster.generation().protocolName());
            Optional<List<String>> read = metadata == null ? Optional.empty() : topicsIn(metadata);
            if (read.isEmpty()) {
                // It might read any topic, and keeping an offset is the safe mistake.
                return Optional.of(topic -> true);
            }
            topics.addAll(read.get());
        }
        return Optional.of(topics::contains);
    }

    /** Every version begins with the fields of version 0. */
    private static Optional<List<String>> topicsIn(Bytes metadata) {
        try {
            ByteBuffer buffer = ByteBuffer.wrap(metadata.get());
            if (buffer.getShort() < 0) {
                return Optional.empty();
            }
            return Optional.of(new ConsumerProtocolSubscription(new ByteBufferAccessor(buffer), (short) 0).topics());
        } catch (RuntimeException notASubscription) {
            return Optional.empty();
        }
    }
}
