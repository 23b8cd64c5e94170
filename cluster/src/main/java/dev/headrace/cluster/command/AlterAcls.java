package dev.headrace.cluster.command;

import dev.headrace.cluster.AclTable;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import java.util.List;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.protocol.Errors;

/** Removes and adds ACLs, all or none, since one that allows may rely on one that denies. They have been checked. */
public record AlterAcls(List<AclBinding> removed, List<AclBinding> added) implements Command<Outcome> {
    private static final Outcome FULL = new Outcome(
            Errors.POLICY_VIOLATION,
            "The cluster keeps at most " + AclTable.MAX_ACLS + " ACLs, with " + AclTable.MAX_CHARS
                    + " characters in all. Delete some, or replace them by prefixed ones");

    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // An unchanged table is the same object.
    public Applied<Outcome> applyTo(ClusterImage image) {
        AclTable next = image.acls().without(removed).with(added);
        if (next.size() > AclTable.MAX_ACLS || next.chars() > AclTable.MAX_CHARS) {
            return new Applied<>(image, FULL);
        }
        return new Applied<>(next == image.acls() ? image : image.withAcls(next), Outcome.DONE);
    }
}
