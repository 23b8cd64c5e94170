package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.GroupControlTable;
import dev.headrace.cluster.GroupControls;
import org.apache.kafka.common.protocol.Errors;

/** Replaces a group's configs, policy and pause, if they are still those that the change was decided on. */
public record AlterGroup(GroupControls before, GroupControls after) implements Command<Outcome> {
    private static final Outcome FULL = new Outcome(
            Errors.POLICY_VIOLATION,
            "The cluster keeps configs, policies and pauses for at most " + GroupControlTable.MAX_GROUPS
                    + " groups, within " + (GroupControlTable.MAX_BYTES >> 20)
                    + " MiB. Clear those of groups that are no longer used");

    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        if (!image.groups().of(after.groupId()).equals(before)) {
            return new Applied<>(image, Outcome.STALE);
        }
        if (before.equals(after)) {
            return new Applied<>(image, Outcome.DONE);
        }
        ClusterImage next = image.withGroup(after);
        return next.groups().isOverfull() ? new Applied<>(image, FULL) : new Applied<>(next, Outcome.DONE);
    }
}
