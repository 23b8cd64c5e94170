package dev.headrace.cluster.command;

import dev.headrace.cluster.Actor;
import dev.headrace.cluster.AuditEntry;
import dev.headrace.cluster.AuditLog;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Deed;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;

/**
 * A command together with its audit entries, so that neither can take effect without the other. One that changes
 * nothing leaves no entry; its refusals are for its submitter to record, at a bounded pace.
 *
 * @param id tells a copy that was sent again from a new request; zero if the command itself sees to that
 * @param deeds one for each outcome in the command's reply, or any number that all stand for the whole command
 */
public record Audited<R>(Uuid id, long atMs, Actor actor, List<Deed> deeds, Command<R> command) implements Command<R> {
    /** A decision of the cluster's own. Repeating the command must change nothing. */
    public static <R> Audited<R> bySystem(Command<R> command, long nowMs, Deed... deeds) {
        return new Audited<>(Uuid.ZERO_UUID, nowMs, Actor.SYSTEM, List.of(deeds), command);
    }

    @Override
    public boolean isAdministrative() {
        return command.isAdministrative();
    }

    @Override
    public R replyToRepeat(R reply, ClusterImage image) {
        return command.replyToRepeat(reply, image);
    }

    @Override
    @SuppressWarnings({"ReferenceEquality", "unchecked"}) // An unchanged image is the same object; R is Outcome there.
    public Applied<R> applyTo(ClusterImage image) {
        Applied<R> applied = command.applyTo(image);
        boolean repeat = image.audit().hasCommand(id);
        if (repeat && applied.reply() instanceof Outcome) {
            // The first copy did all there was to do, and what others have done since must stand.
            return new Applied<>(image, (R) Outcome.DONE);
        }
        if (applied.image() == image) {
            return applied;
        }
        AuditLog log = applied.image().audit();
        // The second copy of a batch may get through with a part that the first was refused.
        List<AuditEntry> recorded =
                repeat ? log.entries().stream().map(AuditLog.Numbered::entry).toList() : List.of();
        for (Deed deed : Deed.merged(done(applied.reply()))) {
            AuditEntry entry = AuditEntry.done(atMs, actor, command.asDone(deed, applied.image()));
            log = recorded.contains(entry) ? log : log.with(entry);
        }
        return new Applied<>(
                applied.image().withAudit(id.equals(Uuid.ZERO_UUID) ? log : log.withCommand(id)), applied.reply());
    }

    private List<Deed> done(R reply) {
        if (!(reply instanceof List<?> outcomes) || outcomes.size() != deeds.size()) {
            return deeds;
        }
        List<Deed> done = new ArrayList<>();
        for (int i = 0; i < deeds.size(); i++) {
            if (outcomes.get(i) instanceof Outcome outcome && outcome.isDone()) {
                done.add(deeds.get(i));
            }
        }
        return done;
    }
}
