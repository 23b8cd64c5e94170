package dev.headrace.cli.flow;

import dev.headrace.cli.terminal.Quantities;
import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.protocol.Text;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A rule's parts in the words of the options that make them, each fit for one cell of a table. */
final class RuleText {
    private RuleText() {}

    static String whole(FlowRule rule) {
        return Text.escape(of(rule.scope()) + " " + of(rule.conditions()) + " " + of(rule.effects()));
    }

    static String of(FlowRule.Scope scope) {
        StringJoiner parts = new StringJoiner(";").setEmptyValue("everyone");
        add(parts, "group", scope.group(), String::valueOf);
        add(parts, "user", scope.user(), String::valueOf);
        add(parts, "client-id", scope.clientId(), String::valueOf);
        add(parts, "topic", scope.topic(), String::valueOf);
        return parts.toString();
    }

    static String of(FlowRule.Conditions conditions) {
        StringJoiner parts = new StringJoiner(";").setEmptyValue("always");
        add(parts, "lag-over", conditions.lagOverBytes(), Quantities::size);
        add(parts, "lag-over", conditions.lagOverMs(), Quantities::time);
        add(parts, "between", conditions.window(), window -> window.from() + "-" + window.to());
        add(parts, "zone", conditions.window(), FlowRule.Window::zone);
        return parts.toString();
    }

    static String of(FlowRule.Effects effects) {
        StringJoiner parts = new StringJoiner(";").setEmptyValue("exempt");
        add(parts, "limit", effects.bytesPerSecond(), rate -> Quantities.size(rate) + "/s");
        add(parts, "pause", effects.pauseMs(), Quantities::time);
        add(parts, "idle-pause", effects.idle(), idle -> Quantities.time(idle.pauseMs()));
        add(parts, "idle-after", effects.idle(), idle -> String.valueOf(idle.afterFetches()));
        if (effects.lowPriority()) {
            parts.add("priority=low");
        }
        return parts.toString();
    }

    private static <T> void add(StringJoiner parts, String name, @Nullable T value, Function<T, String> text) {
        if (value != null) {
            parts.add(name + "=" + text.apply(value));
        }
    }
}
