package dev.headrace.cluster.format;

import dev.headrace.cluster.Actor;
import dev.headrace.cluster.AuditEntry;
import dev.headrace.cluster.AuditLog;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.command.Audited;
import dev.headrace.cluster.command.RecordAudit;
import java.util.List;

/** The stored forms of the audit log and of the commands that write to it. */
final class AuditForms {
    @SuppressWarnings("unchecked") // A class literal has no type arguments.
    private static final Class<Audited<?>> AUDITED = (Class<Audited<?>>) (Class<?>) Audited.class;

    static final List<Form<?>> ALL = List.of(
            new Form<>(700, AUDITED, AuditForms::writeAudited, AuditForms::readAudited),
            new Form<>(
                    701,
                    RecordAudit.class,
                    (out, record) -> out.uuid(record.id()).list(record.entries(), AuditForms::writeEntry),
                    in -> new RecordAudit(in.uuid(), in.list(AuditForms::readEntry))));

    private AuditForms() {}

    static void writeLog(Encoder out, AuditLog log) {
        out.list(log.entries(), (each, numbered) -> writeEntry(each.int64(numbered.number()), numbered.entry()));
        out.list(log.commandIds(), Encoder::uuid);
    }

    static AuditLog readLog(Decoder in) throws FormatException {
        return AuditLog.of(
                in.list(each -> new AuditLog.Numbered(each.int64(), readEntry(each))), in.list(Decoder::uuid));
    }

    private static void writeAudited(Encoder out, Audited<?> audited) {
        writeActor(out.uuid(audited.id()).int64(audited.atMs()), audited.actor());
        CommandFormat.write(out.list(audited.deeds(), AuditForms::writeDeed), audited.command());
    }

    private static Audited<?> readAudited(Decoder in) throws FormatException {
        return new Audited<>(
                in.uuid(), in.int64(), readActor(in), in.list(AuditForms::readDeed), CommandFormat.read(in));
    }

    private static void writeEntry(Encoder out, AuditEntry entry) {
        writeActor(out.int64(entry.atMs()), entry.actor());
        writeDeed(out, entry.deed());
        AuditEntry.Refused refused = entry.refused();
        out.bool(refused != null);
        if (refused != null) {
            out.string(refused.code()).string(refused.message());
            out.int64(refused.count()).int64(refused.firstAtMs());
        }
    }

    private static AuditEntry readEntry(Decoder in) throws FormatException {
        return new AuditEntry(
                in.int64(),
                readActor(in),
                readDeed(in),
                in.bool() ? new AuditEntry.Refused(in.string(), in.string(), in.int64(), in.int64()) : null);
    }

    private static void writeActor(Encoder out, Actor actor) {
        out.string(actor.principal()).string(actor.address()).string(actor.client());
    }

    private static Actor readActor(Decoder in) throws FormatException {
        return new Actor(in.string(), in.string(), in.string());
    }

    private static void writeDeed(Encoder out, Deed deed) {
        out.string(deed.action()).string(deed.target()).string(deed.detail()).bool(deed.routine());
    }

    private static Deed readDeed(Decoder in) throws FormatException {
        return new Deed(in.string(), in.string(), in.string(), in.bool());
    }
}
