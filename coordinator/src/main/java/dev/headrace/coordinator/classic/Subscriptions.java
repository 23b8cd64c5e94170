package dev.headrace.coordinator.classic;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.utils.Bytes;

/** Reads the topics out of members' metadata, which is possible for the protocol type {@code consumer} alone. */
final class Subscriptions {
    private Subscriptions() {}

    static Optional<Predicate<String>> of(Roster roster) {
        if (roster.members().isEmpty()) {
            return Optional.of(topic -> false);
        }
        if (!ConsumerBytes.PROTOCOL_TYPE.equals(roster.generation().protocolType())) {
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

    private static Optional<List<String>> topicsIn(Bytes metadata) {
        return ConsumerBytes.subscription(metadata, (short) 0).map(ConsumerProtocolSubscription::topics);
    }
}
