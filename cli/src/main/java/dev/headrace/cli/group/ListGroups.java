package dev.headrace.cli.group;

import static dev.headrace.cli.remote.Connection.await;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import java.util.List;
import org.apache.kafka.clients.admin.GroupListing;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
        name = "list",
        description = "List groups with their lag.",
        footerHeading = "%nExample:%n",
        footer = "  headrace group list --json | jq '.[] | select(.lagSeconds > 60)'")
final class ListGroups extends RemoteCommand {
    record Listed(
            String group,
            String state,
            int members,
            @Nullable Long lagRecords,
            @Nullable Long lagSeconds) {}

    ListGroups(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(Connection connection) {
        List<Listed> listed;
        try (var groups = new Groups(connection)) {
            listed = await(connection.admin().listGroups().all()).stream()
                    .map(GroupListing::groupId)
                    .sorted()
                    .flatMap(name -> groups.find(name).stream())
                    .map(groups::withLag)
                    .map(g -> new Listed(g.group(), g.state(), g.members().size(), g.lagRecords(), g.lagSeconds()))
                    .toList();
        }
        if (json) {
            Json.print(terminal, listed);
            return;
        }
        var table = new Table("GROUP", "STATE", "MEMBERS", "LAG-RECORDS", "LAG-SECONDS");
        listed.forEach(g -> table.add(g.group(), g.state(), g.members(), g.lagRecords(), g.lagSeconds()));
        table.print(terminal);
    }
}
