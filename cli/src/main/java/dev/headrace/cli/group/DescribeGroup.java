package dev.headrace.cli.group;

import dev.headrace.cli.flow.GroupFlow;
import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import dev.headrace.server.steering.GroupReplies.Twin;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "describe",
        description = {
            "Show a group's kind, pause, policy, members and flow rules, and its lag in each partition.",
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
            group = groups.describe(name);
        }
        if (json) {
            Json.print(terminal, group);
            return;
        }
        printHeading(group);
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
        if (group.flow() != null) {
            GroupFlow.print(group.flow(), terminal);
        }
    }

    private void printHeading(GroupReport group) {
        terminal.println("Group " + Text.quote(name)
                + (group.kind() == null
                        ? " does not exist yet."
                        : " is " + group.state() + ", with "
                                + Count.of(group.members().size(), "member") + ". Its kind is " + group.kind() + "."));
        if (Controls.brief(group.pause()) != null) {
            terminal.println("It is " + Controls.phrase(group.pause()) + ".");
        }
        for (Twin twin : group.indistinguishableFrom()) {
            terminal.println("The pause does not hold for client " + Text.quote(twin.clientId()) + " at "
                    + Text.escape(twin.host()) + " on " + twin.topic() + ": it cannot be told from group "
                    + Text.quote(twin.group()) + ". Give the two groups distinct client ids.");
        }
        if (Controls.brief(group.policy()) != null) {
            terminal.println("It " + Controls.phrase(group.policy()) + ".");
        }
        group.settings().forEach((setting, value) -> terminal.println("It has " + setting + "=" + value + "."));
    }
}
