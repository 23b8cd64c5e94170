package dev.headrace.client;

import java.util.Optional;
import java.util.OptionalLong;

/**
 * A flow rule that covers this member. The brokers enforce it; the application need do nothing.
 *
 * @param name as {@code headrace flow list} shows it
 * @param topic the only one that it covers
 * @param conditions when it applies
 * @param effects what it then does
 */
public record FlowRule(String name, Optional<String> topic, Conditions conditions, Effects effects) {
    /**
     * Either kind of lag is enough, and the window must be open as well.
     *
     * @param lagOverBytes in one partition
     * @param lagOverMs the age of the next record
     * @param window part of each day
     */
    public record Conditions(OptionalLong lagOverBytes, OptionalLong lagOverMs, Optional<Window> window) {}

    /**
     * Part of each day. It crosses midnight if it ends before it begins.
     *
     * @param from such as {@code 22:00}
     * @param to likewise, or {@code 24:00}
     * @param zone such as {@code Europe/Berlin}
     */
    public record Window(String from, String to, String zone) {}

    /**
     * A rule with none exempts the member from those after it.
     *
     * @param bytesPerSecond for each partition
     * @param pauseMs after a fetch that got records
     * @param idle the pause after empty fetches
     * @param lowPriority whether the member is served after others
     */
    public record Effects(
            OptionalLong bytesPerSecond, OptionalLong pauseMs, Optional<IdlePause> idle, boolean lowPriority) {}

    /**
     * The pause after empty fetches.
     *
     * @param afterFetches how many in a row
     * @param pauseMs for how long
     */
    public record IdlePause(int afterFetches, long pauseMs) {}

    static FlowRule of(Json json) {
        Json scope = json.object("scope");
        Json when = json.object("conditions");
        Json effects = json.object("effects");
        return new FlowRule(
                json.text("name"),
                scope.has("topic") ? Optional.of(scope.text("topic")) : Optional.empty(),
                new Conditions(
                        when.optionalNumber("lagOverBytes"),
                        when.optionalNumber("lagOverMs"),
                        when.optionalObject("window")
                                .map(window ->
                                        new Window(window.text("from"), window.text("to"), window.text("zone")))),
                new Effects(
                        effects.optionalNumber("bytesPerSecond"),
                        effects.optionalNumber("pauseMs"),
                        effects.optionalObject("idle")
                                .map(idle -> new IdlePause(idle.integer("afterFetches"), idle.number("pauseMs"))),
                        effects.flag("lowPriority")));
    }
}
