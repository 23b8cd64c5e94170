package dev.headrace.cluster.controller;

import dev.headrace.cluster.View;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.Set;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.protocol.Errors;

/** Which names a topic can have. */
public final class TopicNames {
    /** Kafka's clients and tools take a topic with one of these names to be the broker's own. */
    private static final Set<String> RESERVED = Set.of(
            Topic.CLUSTER_METADATA_TOPIC_NAME, Topic.TRANSACTION_STATE_TOPIC_NAME, Topic.SHARE_GROUP_STATE_TOPIC_NAME);

    private TopicNames() {}

    public static boolean isValid(String name) {
        return Topic.isValid(name);
    }

    /** Throws a {@link Refusal} that states the rule, unless the name is valid. */
    public static void check(String name) {
        if (!isValid(name)) {
            throw new Refusal(
                    Errors.INVALID_TOPIC_EXCEPTION,
                    "Topic name " + Text.quote(name)
                            + " is invalid: use 1 to 249 ASCII letters, digits, '.', '_' and '-', and not '.' or '..' alone");
        }
    }

    static void checkNotReserved(String name) {
        if (RESERVED.contains(name)) {
            throw new Refusal(
                    Errors.INVALID_REQUEST, "The name " + name + " is reserved for an internal topic; choose another");
        }
        if (name.startsWith(View.GROUP_PREFIX)) {
            throw new Refusal(
                    Errors.INVALID_REQUEST,
                    "Names that start with " + View.GROUP_PREFIX
                            + " are reserved for the views of groups; choose another");
        }
    }
}
