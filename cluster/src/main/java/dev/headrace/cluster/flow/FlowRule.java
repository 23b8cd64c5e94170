package dev.headrace.cluster.flow;

import org.jspecify.annotations.Nullable;

/** Whom leaders hold back, when and how. The names are those of the JSON, and null is for what a rule leaves open. */
public record FlowRule(String name, boolean enabled, Scope scope, Conditions conditions, Effects effects) {
    /**
     * At most one of the first three; with none, every reader.
     *
     * @param user a principal with its type: {@code User:alice}
     */
    public record Scope(
            @Nullable String group,
            @Nullable String user,
            @Nullable String clientId,
            @Nullable String topic) {
        public static final Scope CLUSTER = new Scope(null, null, null, null);

        public boolean covers(ReadTopic read) {
            return topic == null || topic.equals(read.name()) || topic.equals(read.source());
        }

        /** The group is null for a reader that is in none. */
        public boolean covers(@Nullable String readerGroup, String principal, String readerClientId) {
            return (group == null || group.equals(readerGroup))
                    && (user == null || user.equals(principal))
                    && (clientId == null || clientId.equals(readerClientId));
        }
    }

    /** Either kind of lag is enough, and the window must be open as well. */
    public record Conditions(
            @Nullable Long lagOverBytes,
            @Nullable Long lagOverMs,
            @Nullable Window window) {
        public static final Conditions ALWAYS = new Conditions(null, null, null);

        public boolean dependOnLag() {
            return lagOverBytes != null || lagOverMs != null;
        }

        public boolean admitLag(long bytes, long ms) {
            return !dependOnLag()
                    || (lagOverBytes != null && bytes > lagOverBytes)
                    || (lagOverMs != null && ms > lagOverMs);
        }
    }

    /** Part of each day, as it was given; {@link DailyWindow} reads it. */
    public record Window(String from, String to, String zone) {}

    /**
     * A rule with none exempts its readers from less specific ones.
     *
     * @param bytesPerSecond for each reader of each partition
     * @param pauseMs after a fetch that got records
     */
    public record Effects(
            @Nullable Long bytesPerSecond,
            @Nullable Long pauseMs,
            @Nullable IdlePause idle,
            boolean lowPriority) {
        public static final Effects NONE = new Effects(null, null, null, false);
    }

    /** The pause after so many fetches in a row have found nothing. */
    public record IdlePause(int afterFetches, long pauseMs) {}

    public FlowRule withEnabled(boolean next) {
        return new FlowRule(name, next, scope, conditions, effects);
    }

    /** Whether it is enabled and has an effect. */
    public boolean restrains() {
        return enabled && !effects.equals(Effects.NONE);
    }
}
