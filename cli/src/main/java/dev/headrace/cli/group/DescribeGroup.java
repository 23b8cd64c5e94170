package dev.headrace.cli.group;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "describe",
        description = {
            "Show a group's members, and its lag in each partition.",
            "Lag in seconds is the age of the oldest record after the committed offset."
        },
        footerHeading = "%nExample:%n",
        footer = "  headrace group describe billing")
final class DescribeGroup extends RemoteCommand {
    @Parameters(paramLabel = "GROUP")
    private String name = "";

    DescribeGroup(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(Connection connection) {
        GroupReport group;
        try (var groups = new Groups(connection)) {
            group = groups.withLag(groups.get(name));
        }
        if (json) {
            Json.print(terminal, group);
            return;
        }
        terminal.println("Group " + Text.quote(name) + " is " + group.state() + ", with "
                + Count.of(group.members().size(), "member") + ".");
        if (!group.partitions().isEmpty()) {
            var table = new Table("TOPIC", "PARTITION", "COMMITTED", "END", "LAG-RECORDS", "LAG-SECONDS", "MEMBER");
            group.partitions()
                    .forEach(p -> table.add(
                            p.topic(),
                            p.partition(),
                            p.committedOffset(),
                            p.endOffset(),
                            p.lagRecords(),
                            p.lagSeconds(),
                            p.member()));
            terminal.println("");
            table.print(terminal);
        }
        if (!group.members().isEmpty()) {
            var table = new Table("MEMBER", "INSTANCE", "CLIENT", "HOST", "PARTITIONS");
            group.members().forEach(m -> table.add(m.member(), m.instanceId(), m.clientId(), m.host(), m.partitions()));
            terminal.println("");
            table.print(terminal);
        }
    }
}
