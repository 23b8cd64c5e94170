package dev.headrace.cluster.flow;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.AlterFlowRule;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Changes flow rules. Each future has what was committed, or fails with a {@link Refusal}. */
public final class FlowAdmin {
    public static final String SET = "flow.set";
    public static final String ENABLE = "flow.enable";
    public static final String DISABLE = "flow.disable";
    public static final String DELETE = "flow.delete";

    private interface Edit {
        @Nullable
        FlowRule of(@Nullable FlowRule before);
    }

    private FlowAdmin() {}

    /** A rule that was disabled stays so: correcting it must not put it in force. */
    public static CompletableFuture<AlterFlowRule> set(FlowRule rule, Auditor by) {
        return alter(new Deed(SET, rule.name(), detail(rule)), rule.name(), by, before -> {
            RuleChecks.check(rule);
            return rule.withEnabled(rule.enabled() && (before == null || before.enabled()));
        });
    }

    public static CompletableFuture<AlterFlowRule> setEnabled(String name, boolean enabled, Auditor by) {
        return alter(
                new Deed(enabled ? ENABLE : DISABLE, name, ""),
                name,
                by,
                before -> existing(name, before).withEnabled(enabled));
    }

    public static CompletableFuture<AlterFlowRule> delete(String name, Auditor by) {
        return alter(new Deed(DELETE, name, ""), name, by, before -> {
            existing(name, before);
            return null;
        });
    }

    private static FlowRule existing(String name, @Nullable FlowRule rule) {
        if (rule == null) {
            throw new Refusal(
                    Errors.RESOURCE_NOT_FOUND,
                    "There is no flow rule " + Text.quote(name) + ". See 'headrace flow list'");
        }
        return rule;
    }

    private static CompletableFuture<AlterFlowRule> alter(Deed deed, String name, Auditor by, Edit edit) {
        var lastDecided = new AtomicReference<AlterFlowRule>();
        return by.carryOut(deed, image -> {
                    FlowRule before = image.flowRules().named(name);
                    var command = new AlterFlowRule(name, before, edit.of(before));
                    lastDecided.set(command);
                    return command;
                })
                .thenApply(outcome -> {
                    outcome.require();
                    return Objects.requireNonNull(lastDecided.get());
                });
    }

    private static String detail(FlowRule rule) {
        FlowRule.Window window = rule.conditions().window();
        FlowRule.IdlePause idle = rule.effects().idle();
        var parts = new ArrayList<String>();
        add(parts, "group", rule.scope().group());
        add(parts, "user", rule.scope().user());
        add(parts, "clientId", rule.scope().clientId());
        add(parts, "topic", rule.scope().topic());
        add(parts, "lagOverBytes", rule.conditions().lagOverBytes());
        add(parts, "lagOverMs", rule.conditions().lagOverMs());
        add(parts, "window", window == null ? null : window.from() + "-" + window.to() + "," + window.zone());
        add(parts, "bytesPerSecond", rule.effects().bytesPerSecond());
        add(parts, "pauseMs", rule.effects().pauseMs());
        add(parts, "idleAfterFetches", idle == null ? null : idle.afterFetches());
        add(parts, "idlePauseMs", idle == null ? null : idle.pauseMs());
        add(parts, "lowPriority", rule.effects().lowPriority() ? true : null);
        add(parts, "enabled", rule.enabled() ? null : false);
        return String.join(" ", parts);
    }

    private static void add(List<String> parts, String name, @Nullable Object value) {
        if (value != null) {
            parts.add(name + "=" + value);
        }
    }
}
