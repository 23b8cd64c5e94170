package dev.headrace.cluster.flow;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsFirst;
import static java.util.Comparator.nullsLast;
import static java.util.Comparator.reverseOrder;

import dev.headrace.cluster.flow.FlowRule.Effects;
import dev.headrace.cluster.flow.FlowRule.Scope;
import java.util.Collection;
import java.util.Comparator;

/** Which of two rules prevails. */
public final class Precedence {
    /** By the rate, then the pause, the priority and the idle pause. */
    public static final Comparator<Effects> LOOSEST_FIRST = comparing(
                    Effects::bytesPerSecond, nullsFirst(reverseOrder()))
            .thenComparing(Effects::pauseMs, nullsFirst(naturalOrder()))
            .thenComparing(Effects::lowPriority)
            .thenComparing(Effects::idle, nullsFirst(comparing(FlowRule.IdlePause::pauseMs)));

    /** Of the rules that cover a reader and whose conditions hold, the first is in force. */
    public static final Comparator<FlowRule> MOST_SPECIFIC_FIRST = comparingInt(
                    (FlowRule rule) -> breadth(rule.scope()))
            .thenComparing(rule -> rule.scope().topic() == null)
            .thenComparing(rule -> rule.conditions().window() == null)
            .thenComparing(rule -> rule.conditions().lagOverBytes(), nullsLast(reverseOrder()))
            .thenComparing(rule -> rule.conditions().lagOverMs(), nullsLast(reverseOrder()))
            .thenComparing(FlowRule::effects, LOOSEST_FIRST.reversed())
            .thenComparing(FlowRule::name);

    private Precedence() {}

    /** Refines {@link #MOST_SPECIFIC_FIRST}, which does not know which names are views. */
    static Comparator<FlowRule> forReaderOf(Collection<ReadTopic> topics) {
        return comparingInt((FlowRule rule) -> breadth(rule.scope()))
                .thenComparing(rule -> topics.stream().noneMatch(topic -> topic.isViewNamedBy(rule)))
                .thenComparing(MOST_SPECIFIC_FIRST);
    }

    /** A user may run many groups, and a group many clients. */
    private static int breadth(Scope scope) {
        if (scope.clientId() != null) {
            return 0;
        }
        if (scope.group() != null) {
            return 1;
        }
        return scope.user() != null ? 2 : 3;
    }
}
