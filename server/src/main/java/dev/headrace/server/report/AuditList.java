package dev.headrace.server.report;

import dev.headrace.cluster.AuditEntry;
import dev.headrace.cluster.AuditLog;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The latest entries of the audit log that match a query, oldest first.
 *
 * @param quorum without one, the node may not have the very latest
 * @param older how many more match, before these
 */
public record AuditList(int answeredBy, boolean quorum, List<Entry> entries, int older) {
    public static final String DONE = "done";
    public static final String REFUSED = "refused";

    /** The caller was told that the outcome is unknown. If the change was made after all, that has its own entry. */
    public static final String UNKNOWN = "unknown";

    public static final List<String> RESULTS = List.of(DONE, REFUSED, UNKNOWN);

    /**
     * One change, or any number of refusals that are alike.
     *
     * @param timeMs of the last of them
     * @param code why it was not done, for programs; {@code message} is for people
     */
    public record Entry(
            long number,
            long timeMs,
            String principal,
            String address,
            String client,
            String action,
            String target,
            String detail,
            String result,
            @Nullable String code,
            @Nullable String message,
            long count,
            long firstTimeMs) {

        static Entry of(AuditLog.Numbered numbered) {
            AuditEntry entry = numbered.entry();
            AuditEntry.Refused refused = entry.refused();
            return new Entry(
                    numbered.number(),
                    entry.atMs(),
                    entry.actor().principal(),
                    entry.actor().address(),
                    entry.actor().client(),
                    entry.deed().action(),
                    entry.deed().target(),
                    entry.deed().detail(),
                    resultOf(refused),
                    refused == null ? null : refused.code(),
                    refused == null ? null : refused.message(),
                    refused == null ? 1 : refused.count(),
                    refused == null ? entry.atMs() : refused.firstAtMs());
        }

        private static String resultOf(AuditEntry.@Nullable Refused refused) {
            if (refused == null) {
                return DONE;
            }
            return refused.code().equals(Errors.REQUEST_TIMED_OUT.name()) ? UNKNOWN : REFUSED;
        }
    }
}
