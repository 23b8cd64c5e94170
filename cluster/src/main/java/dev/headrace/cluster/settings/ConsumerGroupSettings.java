package dev.headrace.cluster.settings;

import static dev.headrace.cluster.settings.Setting.ofInt;

import dev.headrace.protocol.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** The cluster-wide settings of server-assigned groups (KIP-848). */
public final class ConsumerGroupSettings {
    /** A duration that a group may set for itself: the default, and the bounds for that and for each group's own. */
    public record Bounded(Setting<Integer> standard, Setting<Integer> min, Setting<Integer> max) {
        private static Bounded of(String name, int standardMs, int minMs, int maxMs, String doc) {
            int lowest = Math.min(1, minMs);
            String subject = " `group.consumer." + name + "`, and a group's own `consumer." + name + "`, may be.";
            return new Bounded(
                    ofInt("group.consumer." + name, standardMs, lowest, Integer.MAX_VALUE, doc),
                    ofInt("group.consumer.min." + name, minMs, lowest, Integer.MAX_VALUE, "The least that" + subject),
                    ofInt("group.consumer.max." + name, maxMs, lowest, Integer.MAX_VALUE, "The most that" + subject));
        }

        /** Throws a {@link Refusal} if the value, given under that name, is out of bounds. */
        public void check(String name, int valueMs, Settings settings) {
            if (valueMs < settings.get(min) || valueMs > settings.get(max)) {
                throw new Refusal(
                        Errors.INVALID_CONFIG,
                        name + " (" + valueMs + ") must be between " + min + " (" + settings.get(min) + ") and " + max
                                + " (" + settings.get(max) + ")");
            }
        }
    }

    public static final Bounded SESSION_TIMEOUT_MS = Bounded.of(
            "session.timeout.ms",
            45_000,
            45_000,
            60_000,
            "How long a member of a server-assigned group may be silent before it is removed.");

    public static final Bounded HEARTBEAT_INTERVAL_MS = Bounded.of(
            "heartbeat.interval.ms",
            1000,
            100,
            15_000,
            "How often the members of a stable server-assigned group heartbeat, and so how soon they hear of a change.");

    public static final Bounded ASSIGNMENT_INTERVAL_MS = Bounded.of(
            "assignment.interval.ms",
            0,
            0,
            15_000,
            "The least time between two assignments of one server-assigned group.");

    public static final Setting<Integer> MAX_SIZE = ofInt(
            "group.consumer.max.size",
            Integer.MAX_VALUE,
            1,
            Integer.MAX_VALUE,
            "The most members in one server-assigned group.");

    public static final Setting<List<String>> ASSIGNORS = Setting.ofList(
                    "group.consumer.assignors",
                    List.of("uniform", "range"),
                    List.of("uniform", "range"),
                    "The assignors that members may ask for. The first is for groups whose members ask for none.")
            .allowing(names -> !names.isEmpty(), "one or more of uniform and range, separated by commas");

    public static final Setting<String> MIGRATION_POLICY = Setting.ofChoice(
            "group.consumer.migration.policy",
            "bidirectional",
            List.of("bidirectional", "upgrade", "downgrade", "disabled"),
            "Whether a classic group with members may turn into a server-assigned one (upgrade), and back (downgrade).");

    private static final List<Bounded> DURATIONS =
            List.of(SESSION_TIMEOUT_MS, HEARTBEAT_INTERVAL_MS, ASSIGNMENT_INTERVAL_MS);

    private ConsumerGroupSettings() {}

    static List<Setting<?>> all() {
        var all = new ArrayList<Setting<?>>(List.of(MAX_SIZE, ASSIGNORS, MIGRATION_POLICY));
        DURATIONS.forEach(each -> all.addAll(List.of(each.standard(), each.min(), each.max())));
        return all;
    }

    static void checkTogether(Settings settings) {
        DURATIONS.forEach(each -> each.check(each.standard().name(), settings.get(each.standard()), settings));
        Setting<Integer> heartbeat = HEARTBEAT_INTERVAL_MS.standard();
        Setting<Integer> session = SESSION_TIMEOUT_MS.standard();
        if (settings.get(heartbeat) >= settings.get(session)) {
            throw new Refusal(
                    Errors.INVALID_CONFIG,
                    heartbeat + " (" + settings.get(heartbeat) + ") must be less than " + session + " ("
                            + settings.get(session) + ")");
        }
    }
}
