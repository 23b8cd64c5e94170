package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.cluster.flow.FlowRules;
import java.util.Objects;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Makes, replaces or deletes a flow rule, if it is still as it was when that was decided. Null is for no rule. */
public record AlterFlowRule(
        String name, @Nullable FlowRule before, @Nullable FlowRule after) implements Command<Outcome> {
    private static final Outcome FULL = new Outcome(
            Errors.POLICY_VIOLATION,
            "The cluster keeps at most " + FlowRules.MAX_RULES + " flow rules. Delete those that are no longer used");

    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        if (!Objects.equals(image.flowRules().named(name), before)) {
            return new Applied<>(image, Outcome.STALE);
        }
        if (Objects.equals(before, after)) {
            return new Applied<>(image, Outcome.DONE);
        }
        FlowRules next = image.flowRules().with(name, after);
        return next.all().size() > FlowRules.MAX_RULES
                ? new Applied<>(image, FULL)
                : new Applied<>(image.withFlowRules(next), Outcome.DONE);
    }
}
