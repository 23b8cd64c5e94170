package dev.headrace.cli.user;

import static dev.headrace.cli.remote.Connection.await;
import static java.util.stream.Collectors.joining;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import java.util.Comparator;
import java.util.List;
import org.apache.kafka.clients.admin.UserScramCredentialsDescription;
import picocli.CommandLine.Command;

@Command(
        name = "list",
        description = "List the users who log in with a password.",
        footerHeading = "%nExample:%n",
        footer = "  headrace user list --json | jq -r '.[].user'")
final class ListUsers extends RemoteCommand {
    record Stored(String mechanism, int iterations) {}

    record Listed(String user, List<Stored> credentials) {}

    ListUsers(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(Connection connection) {
        List<Listed> users = await(
                        connection.admin().describeUserScramCredentials().all())
                .values()
                .stream()
                .map(ListUsers::listed)
                .sorted(Comparator.comparing(Listed::user))
                .toList();
        if (json) {
            Json.print(terminal, users);
            return;
        }
        var table = new Table("USER", "CREDENTIALS");
        users.forEach(user -> table.add(
                user.user(), user.credentials().stream().map(Stored::mechanism).collect(joining(","))));
        table.print(terminal);
    }

    private static Listed listed(UserScramCredentialsDescription user) {
        return new Listed(
                user.name(),
                user.credentialInfos().stream()
                        .map(info -> new Stored(info.mechanism().mechanismName(), info.iterations()))
                        .toList());
    }
}
