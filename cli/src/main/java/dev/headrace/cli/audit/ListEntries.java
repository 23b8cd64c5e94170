package dev.headrace.cli.audit;

import dev.headrace.cli.remote.ApiCommand;
import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Moments;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import dev.headrace.server.report.AuditList;
import dev.headrace.server.report.AuditQuery;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "list",
        description = "List the latest administrative changes and refusals, oldest first.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  headrace audit list --action topic.delete --target orders",
            "  headrace audit list --result refused --since 2h"
        })
final class ListEntries extends ApiCommand {
    @Option(names = "--limit", order = 1, paramLabel = "N", description = "At most this many. Default: 50.")
    private int limit = AuditQuery.DEFAULT_LIMIT;

    @Option(names = "--before", order = 2, paramLabel = "NUMBER", description = "Only entries with a lower number.")
    private @Nullable Long before;

    @Option(
            names = "--since",
            order = 3,
            paramLabel = "TIME",
            description = "An age such as 30m, 2h or 7d, or a time such as 2030-01-31T09:00Z.")
    private @Nullable String since;

    @Option(names = "--action", order = 4, paramLabel = "ACTION", description = "Such as topic.delete, or just topic.")
    private @Nullable String action;

    @Option(names = "--target", order = 5, paramLabel = "NAME", description = "A topic, a group, or 'node 3'.")
    private @Nullable String target;

    @Option(names = "--principal", order = 6, paramLabel = "NAME", description = "Such as User:ANONYMOUS.")
    private @Nullable String principal;

    @Option(names = "--result", order = 7, paramLabel = "RESULT", description = "done, refused or unknown.")
    private @Nullable String result;

    private @Nullable Long sinceMs;

    ListEntries(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        if (limit < 1 || limit > AuditQuery.MAX_LIMIT) {
            throw Failure.usage("--limit takes 1 to " + AuditQuery.MAX_LIMIT + ".");
        }
        if (before != null && before < 1) {
            throw Failure.usage("--before takes the number of an entry.");
        }
        if (result != null && !AuditList.RESULTS.contains(result)) {
            throw Failure.usage("--result takes one of " + String.join(", ", AuditList.RESULTS) + ".");
        }
        sinceMs = since == null ? null : Math.max(0, timeOf(since).toEpochMilli());
    }

    private static Instant timeOf(String text) {
        return Moments.parse(text)
                .orElseThrow(() -> Failure.usage(
                        "--since takes an age such as 2h, or a time with its zone such as 2030-01-31T09:00Z, not "
                                + Text.quote(text) + "."));
    }

    @Override
    protected void run(HttpApi api) {
        String path = "/audit?limit=" + limit
                + filter("before", before)
                + filter("sinceMs", sinceMs)
                + filter("action", action)
                + filter("target", target)
                + filter("principal", principal)
                + filter("result", result);
        show(api.get(path, AuditList.class), this::print);
    }

    private static String filter(String name, @Nullable Object value) {
        return value == null ? "" : "&" + name + "=" + HttpApi.encode(value.toString());
    }

    private void print(AuditList list) {
        var table =
                new Table("NUMBER", "TIME", "PRINCIPAL", "ADDRESS", "CLIENT", "ACTION", "TARGET", "RESULT", "DETAIL");
        for (AuditList.Entry entry : list.entries()) {
            table.add(
                    entry.number(),
                    time(entry.timeMs()),
                    entry.principal(),
                    entry.address(),
                    entry.client(),
                    entry.action(),
                    entry.target(),
                    entry.result(),
                    detail(entry));
        }
        table.print(terminal);
        if (list.older() > 0) {
            terminal.tell(list.older() + " more before these; add --before "
                    + list.entries().get(0).number() + ", or raise --limit.");
        }
        if (!list.quorum()) {
            terminal.tell("Node " + list.answeredBy() + " finds no quorum, so it may lack the latest entries.");
        }
    }

    private static String detail(AuditList.Entry entry) {
        if (entry.message() == null) {
            return entry.detail();
        }
        return (entry.detail().isEmpty() ? "" : entry.detail() + ": ")
                + entry.message()
                + (entry.count() > 1 ? " (" + entry.count() + " times since " + time(entry.firstTimeMs()) + ")" : "");
    }

    private static Instant time(long timeMs) {
        return Instant.ofEpochMilli(timeMs).truncatedTo(ChronoUnit.SECONDS);
    }
}
