package dev.headrace.cli.quota;

import dev.headrace.cli.terminal.Commands;
import dev.headrace.cli.terminal.Terminal;
import picocli.CommandLine;

/** The verbs of {@code headrace quota}. */
public final class QuotaCommands {
    private QuotaCommands() {}

    public static CommandLine create(Terminal terminal) {
        return Commands.noun(
                "quota",
                "Limit how fast a user or a client id may produce and fetch.",
                new SetQuota(terminal),
                new ListQuotas(terminal),
                new DescribeQuota(terminal),
                new DeleteQuota(terminal));
    }
}
