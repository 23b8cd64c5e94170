package dev.headrace.server.flow;

import dev.headrace.cluster.flow.FlowRule;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The bodies of the calls that change flow rules. */
public final class FlowRequests {
    /** A whole rule. The effects are required, so that an empty body cannot make an exemption. */
    public record Put(
            FlowRule.@Nullable Scope scope,
            FlowRule.@Nullable Conditions conditions,
            FlowRule.Effects effects,
            @Nullable Boolean enabled,
            boolean dryRun,
            @Nullable String cluster) {
        FlowRule named(String name) {
            return new FlowRule(
                    name,
                    enabled == null || enabled,
                    Objects.requireNonNullElse(scope, FlowRule.Scope.CLUSTER),
                    Objects.requireNonNullElse(conditions, FlowRule.Conditions.ALWAYS),
                    effects);
        }
    }

    /** Enables or disables one. */
    public record Switch(boolean dryRun, @Nullable String cluster) {}

    private FlowRequests() {}
}
