package dev.headrace.cli.user;

import static dev.headrace.cli.remote.Connection.await;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.Guard;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import java.util.List;
import org.apache.kafka.clients.admin.UserScramCredentialAlteration;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "delete",
        description = "Delete a user and end its connections. ACLs and quotas that name it stay.",
        footerHeading = "%nExample:%n",
        footer = "  headrace user delete billing --cluster staging --yes")
final class DeleteUser extends RemoteCommand {
    record Deleted(String user, boolean dryRun) {}

    @Parameters(paramLabel = "NAME")
    private String name = "";

    @Mixin
    private Guard guard = new Guard();

    DeleteUser(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(Connection connection) {
        guard.checkCluster(connection);
        List<UserScramCredentialAlteration> deletions = Users.credentialsOf(name, connection).stream()
                .<UserScramCredentialAlteration>map(info -> new UserScramCredentialDeletion(name, info.mechanism()))
                .toList();
        if (deletions.isEmpty()) {
            throw Users.unknown(name);
        }
        guard.confirm(terminal, connection, "delete user " + Text.quote(name) + " and end its connections");
        if (!guard.isDryRun()) {
            await(connection.admin().alterUserScramCredentials(deletions).all());
        }
        report(
                new Deleted(name, guard.isDryRun()),
                (guard.isDryRun() ? "Would delete user " : "Deleted user ") + Text.quote(name) + ".");
    }
}
