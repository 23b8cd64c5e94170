package dev.headrace.server.report;

import dev.headrace.protocol.Text;
import dev.headrace.server.http.Problem;
import dev.headrace.server.http.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which entries of the audit log a caller wants. A filter that is null lets all through.
 *
 * @param before only entries with a lower number, for paging
 * @param action a whole action, or its noun
 */
public record AuditQuery(
        int limit,
        long before,
        long sinceMs,
        @Nullable String action,
        @Nullable String target,
        @Nullable String principal,
        @Nullable String result) {
    public static final int DEFAULT_LIMIT = 50;

    /** More than the log holds. */
    public static final int MAX_LIMIT = 20_000;

    static final List<String> PARAMETERS =
            List.of("limit", "before", "sinceMs", "action", "target", "principal", "result");

    static AuditQuery of(Request request) {
        String result = request.query("result");
        if (result != null && !AuditList.RESULTS.contains(result)) {
            throw Problem.badRequest("The parameter result takes one of " + String.join(", ", AuditList.RESULTS)
                    + ", not " + Text.quote(result) + ".");
        }
        return new AuditQuery(
                (int) request.queryNumber("limit", DEFAULT_LIMIT, 1, MAX_LIMIT),
                request.queryNumber("before", Long.MAX_VALUE, 1, Long.MAX_VALUE),
                request.queryNumber("sinceMs", 0, 0, Long.MAX_VALUE),
                request.query("action"),
                request.query("target"),
                request.query("principal"),
                result);
    }

    AuditList answer(Census census) {
        List<AuditList.Entry> matching = census.image().audit().entries().stream()
                .map(AuditList.Entry::of)
                .filter(this::matches)
                .toList();
        int older = Math.max(0, matching.size() - limit);
        return new AuditList(
                census.localId(), census.controller() != null, matching.subList(older, matching.size()), older);
    }

    private boolean matches(AuditList.Entry entry) {
        return entry.number() < before
                && entry.timeMs() >= sinceMs
                && (action == null || (entry.action() + ".").startsWith(action + "."))
                && (target == null || entry.target().equals(target))
                && (principal == null || entry.principal().equals(principal))
                && (result == null || entry.result().equals(result));
    }
}
