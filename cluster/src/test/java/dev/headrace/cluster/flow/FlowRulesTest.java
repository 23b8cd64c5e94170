package dev.headrace.cluster.flow;

import static dev.headrace.cluster.flow.FlowRule.Conditions.ALWAYS;
import static dev.headrace.cluster.flow.FlowRule.Scope.CLUSTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.command.AlterFlowRule;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.flow.FlowRule.Conditions;
import dev.headrace.cluster.flow.FlowRule.Effects;
import dev.headrace.cluster.flow.FlowRule.IdlePause;
import dev.headrace.cluster.flow.FlowRule.Scope;
import dev.headrace.cluster.flow.FlowRule.Window;
import dev.headrace.protocol.Refusal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlowRulesTest {
    private static final Effects LIMIT = new Effects(100L, null, null, false);

    private static FlowRule rule(String name, Scope scope, Conditions conditions, Effects effects) {
        return new FlowRule(name, true, scope, conditions, effects);
    }

    @ParameterizedTest
    @CsvSource({
        "08:00, 18:00, UTC,           2030-01-31T07:59:59Z, false",
        "8:00,  18:00, UTC,           2030-01-31T08:00:00Z, true",
        "08:00, 18:00, UTC,           2030-01-31T17:59:59Z, true",
        "08:00, 18:00, UTC,           2030-01-31T18:00:00Z, false",
        "22:00, 06:00, Asia/Kolkata,  2030-01-31T16:29:00Z, false",
        "22:00, 06:00, Asia/Kolkata,  2030-01-31T16:30:00Z, true",
        "22:00, 06:00, Asia/Kolkata,  2030-02-01T00:29:00Z, true",
        "22:00, 06:00, Asia/Kolkata,  2030-02-01T00:30:00Z, false",
        "22:00, 24:00, UTC,           2030-01-31T23:59:59Z, true",
        "22:00, 00:00, UTC,           2030-02-01T00:00:00Z, false",
        // The clocks go forward on 31 March, and back on 27 October.
        "08:00, 18:00, Europe/Berlin, 2030-03-30T06:30:00Z, false",
        "08:00, 18:00, Europe/Berlin, 2030-03-31T06:30:00Z, true",
        "02:00, 03:00, Europe/Berlin, 2030-10-27T00:30:00Z, true",
        "02:00, 03:00, Europe/Berlin, 2030-10-27T01:30:00Z, true",
    })
    void aWindowFollowsTheClocksOfItsZone(String from, String to, String zone, Instant time, boolean open) {
        assertThat(DailyWindow.of(new Window(from, to, zone)).isOpenAt(time.toEpochMilli()))
                .isEqualTo(open);
    }

    @Test
    void aViewIsCoveredByItsOwnRulesAndThenByItsSources() {
        var strict = new FlowRule.Effects(1L, null, null, false);
        var ofSource = new FlowRule(
                "a", true, new FlowRule.Scope(null, null, null, "orders"), FlowRule.Conditions.ALWAYS, strict);
        var ofView = new FlowRule(
                "b",
                true,
                new FlowRule.Scope(null, null, null, "eu"),
                FlowRule.Conditions.ALWAYS,
                FlowRule.Effects.NONE);
        var both = new FlowRules(List.of(ofSource, ofView));

        assertThat(both.covering("g", "User:u", "c", List.of(new ReadTopic("eu", "orders"))))
                .containsExactly(ofView, ofSource);
        assertThat(both.covering("g", "User:u", "c", List.of(new ReadTopic("orders", "orders"))))
                .containsExactly(ofSource);
    }

    @Test
    void rulesAreInTheOrderOfScopeThenConditionsThenStrictness() {
        var window = new Window("01:00", "02:00", "UTC");
        List<FlowRule> expected = List.of(
                rule("k", new Scope(null, null, "c", null), ALWAYS, LIMIT),
                rule("j", new Scope("g", null, null, "t"), ALWAYS, LIMIT),
                rule("i", new Scope("g", null, null, null), ALWAYS, LIMIT),
                rule("h", new Scope(null, "User:u", null, "t"), ALWAYS, LIMIT),
                rule("g", CLUSTER, new Conditions(null, null, window), LIMIT),
                rule("f", CLUSTER, new Conditions(2L, null, null), LIMIT),
                rule("e", CLUSTER, new Conditions(1L, null, null), LIMIT),
                rule("d", CLUSTER, new Conditions(null, 1L, null), LIMIT),
                rule("c", CLUSTER, ALWAYS, new Effects(99L, null, null, false)),
                rule("b", CLUSTER, ALWAYS, LIMIT),
                rule("a", CLUSTER, ALWAYS, Effects.NONE));
        var reversed = new ArrayList<>(expected);
        Collections.reverse(reversed);

        assertThat(new FlowRules(reversed).all()).isEqualTo(expected);
    }

    @Test
    void nonsenseIsRefusedWithItsCause() {
        assertRefused(rule("a b", CLUSTER, ALWAYS, LIMIT), "cannot name a rule");
        assertRefused(rule("r", new Scope("g", null, "c", null), ALWAYS, LIMIT), "at most one");
        assertRefused(rule("r", new Scope("", null, null, null), ALWAYS, LIMIT), "1 to 1024 bytes");
        assertRefused(rule("r", new Scope(null, "ada", null, null), ALWAYS, LIMIT), "User:alice");
        assertRefused(rule("r", new Scope(null, null, null, "a b"), ALWAYS, LIMIT), "'a b'");
        assertRefused(rule("r", CLUSTER, new Conditions(-1L, null, null), LIMIT), "negative");
        assertRefused(during("09:00", "9:00", "UTC"), "ends when it begins");
        assertRefused(during("09:00", "25:00", "UTC"), "'25:00' is not a time of day");
        assertRefused(during("09:00", "10:00", "Mars/Olympus"), "no time zone 'Mars/Olympus'");
        assertRefused(rule("r", CLUSTER, ALWAYS, new Effects(0L, null, null, false)), "pause it");
        assertRefused(rule("r", CLUSTER, ALWAYS, new Effects(null, 3_600_001L, null, false)), "1 h");
        assertRefused(
                rule("r", CLUSTER, ALWAYS, new Effects(null, 9L, new IdlePause(1, 8), false)), "at least as long");
        assertRefused(rule("r", CLUSTER, ALWAYS, new Effects(null, null, new IdlePause(0, 8), false)), "1 or more");
        assertRefused(
                rule("r", CLUSTER, new Conditions(1L, null, null), new Effects(null, null, new IdlePause(1, 8), false)),
                "would never begin");
    }

    private static FlowRule during(String from, String to, String zone) {
        return rule("r", CLUSTER, new Conditions(null, null, new Window(from, to, zone)), LIMIT);
    }

    private static void assertRefused(FlowRule rule, String words) {
        assertThatThrownBy(() -> RuleChecks.check(rule))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(words);
    }

    @Test
    void aChangeNeedsTheRuleAsItWasAndRoomForIt() {
        List<FlowRule> rules = IntStream.range(0, FlowRules.MAX_RULES)
                .mapToObj(i -> rule("r" + i, CLUSTER, ALWAYS, LIMIT))
                .toList();
        ClusterImage full = ClusterImage.EMPTY.withFlowRules(new FlowRules(rules));
        FlowRule first = rules.get(0);

        assertThat(new AlterFlowRule("r0", null, first).applyTo(full).reply()).isEqualTo(Outcome.STALE);
        assertThat(new AlterFlowRule("r0", first, first).applyTo(full).image()).isSameAs(full);
        assertThat(new AlterFlowRule("r0", first, first.withEnabled(false))
                        .applyTo(full)
                        .reply())
                .isEqualTo(Outcome.DONE);
        var refused = new AlterFlowRule("more", null, rule("more", CLUSTER, ALWAYS, LIMIT)).applyTo(full);
        assertThat(refused.reply().error()).isEqualTo(Errors.POLICY_VIOLATION);
        assertThat(refused.image()).isSameAs(full);
    }
}
