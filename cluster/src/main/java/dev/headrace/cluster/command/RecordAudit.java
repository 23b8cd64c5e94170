package dev.headrace.cluster.command;

import dev.headrace.cluster.AuditEntry;
import dev.headrace.cluster.AuditLog;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import java.util.List;
import org.apache.kafka.common.Uuid;

/** Records refusals, and changes that were made outside the metadata. A copy with the same id records nothing. */
public record RecordAudit(Uuid id, List<AuditEntry> entries) implements Command<Outcome> {
    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        AuditLog log = image.audit();
        if (log.hasCommand(id)) {
            return new Applied<>(image, Outcome.DONE);
        }
        for (AuditEntry entry : entries) {
            log = log.with(entry);
        }
        return new Applied<>(image.withAudit(log.withCommand(id)), Outcome.DONE);
    }
}
