package dev.headrace.cluster.settings;

import dev.headrace.cluster.settings.ConsumerGroupSettings.Bounded;
import dev.headrace.protocol.Refusal;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** The settings that one group can override: Kafka's GROUP resource. Server-assigned groups follow them. */
public final class GroupConfigs {
    /** A group's own duration, and the cluster's default and bounds for it. */
    public record Duration(Setting<Integer> own, Bounded bounds) {
        private static Duration of(String name, int lowestMs, Bounded bounds) {
            Setting<Integer> standard = bounds.standard();
            return new Duration(
                    Setting.ofInt(name, standard.defaultValue(), lowestMs, Integer.MAX_VALUE, standard.doc())
                            .withClusterDefault(standard.name()),
                    bounds);
        }

        /** The bounds may have been narrowed since the group's value was set, and then they win. */
        public int inForceMs(Settings group, Settings cluster) {
            return Math.max(cluster.get(bounds.min()), Math.min(cluster.get(bounds.max()), group.get(own)));
        }
    }

    public static final Duration SESSION_TIMEOUT_MS =
            Duration.of("consumer.session.timeout.ms", 1, ConsumerGroupSettings.SESSION_TIMEOUT_MS);
    public static final Duration HEARTBEAT_INTERVAL_MS =
            Duration.of("consumer.heartbeat.interval.ms", 1, ConsumerGroupSettings.HEARTBEAT_INTERVAL_MS);
    public static final Duration ASSIGNMENT_INTERVAL_MS =
            Duration.of("consumer.assignment.interval.ms", 0, ConsumerGroupSettings.ASSIGNMENT_INTERVAL_MS);

    public static final Catalogue CATALOGUE = new Catalogue(
            "group setting",
            List.of(
                    SESSION_TIMEOUT_MS.own(),
                    HEARTBEAT_INTERVAL_MS.own(),
                    ASSIGNMENT_INTERVAL_MS.own(),
                    Setting.ofBoolean(
                                    "consumer.assignor.offload.enable",
                                    true,
                                    "Assignment never holds up the coordinator's other groups.")
                            .onlyDefault()));

    private GroupConfigs() {}

    /** Throws a {@link Refusal} if the group's values are out of the cluster's bounds, or contradict one another. */
    public static void checkTogether(Settings group, Settings cluster) {
        for (Duration each : List.of(SESSION_TIMEOUT_MS, HEARTBEAT_INTERVAL_MS, ASSIGNMENT_INTERVAL_MS)) {
            each.bounds().check(each.own().name(), group.get(each.own()), cluster);
        }
        Setting<Integer> heartbeat = HEARTBEAT_INTERVAL_MS.own();
        Setting<Integer> session = SESSION_TIMEOUT_MS.own();
        if (group.get(heartbeat) >= group.get(session)) {
            throw new Refusal(
                    Errors.INVALID_CONFIG,
                    heartbeat + " (" + group.get(heartbeat) + ") must be less than " + session + " ("
                            + group.get(session) + ")");
        }
    }
}
