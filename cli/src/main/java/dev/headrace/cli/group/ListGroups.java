package dev.headrace.cli.group;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.steering.GroupReplies.Pause;
import dev.headrace.server.steering.GroupReplies.Policy;
import dev.headrace.server.steering.GroupReplies.Summary;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
        name = "list",
        description = "List groups with their lag, kind, pause and policy.",
        footerHeading = "%nExample:%n",
        footer = "  headrace group list --json | jq '.[] | select(.lagSeconds > 60)'")
final class ListGroups extends RemoteCommand {
    /** The kind and state are null for a group that does not exist, though something is set for it. */
    record Listed(
            String group,
            @Nullable String kind,
            @Nullable String state,
            int members,
            @Nullable Long lagRecords,
            @Nullable Long lagSeconds,
            Pause pause,
            Policy policy) {}

    ListGroups(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(Connection connection) {
        List<Listed> listed;
        try (var groups = new Groups(connection)) {
            listed = groups.summaries().stream()
                    .map(summary -> withLag(summary, groups))
                    .toList();
        }
        if (json) {
            Json.print(terminal, listed);
            return;
        }
        var table = new Table("GROUP", "STATE", "MEMBERS", "LAG-RECORDS", "LAG-SECONDS", "KIND", "PAUSED", "POLICY");
        listed.forEach(g -> table.add(
                g.group(),
                g.state(),
                g.members(),
                g.lagRecords(),
                g.lagSeconds(),
                g.kind(),
                Controls.brief(g.pause()),
                Controls.brief(g.policy())));
        table.print(terminal);
    }

    private static Listed withLag(Summary summary, Groups groups) {
        GroupReport report = groups.report(summary, List.of());
        return new Listed(
                report.group(),
                report.kind(),
                report.state(),
                report.members().size(),
                report.lagRecords(),
                report.lagSeconds(),
                report.pause(),
                report.policy());
    }
}
