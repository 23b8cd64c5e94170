package dev.headrace.cli.user;

import static dev.headrace.cli.remote.Connection.await;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.Guard;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.command.AlterUser;
import dev.headrace.cluster.login.Logins;
import dev.headrace.protocol.Text;
import java.util.List;
import org.apache.kafka.clients.admin.UserScramCredentialAlteration;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.SecurityDisabledException;
import org.apache.kafka.common.resource.ResourcePatternFilter;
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
        // Kafka's API has no dry run, so the cluster's one objection is foreseen here.
        if (guard.isDryRun() && name.equals(Logins.ADMIN) && requiresLogins(connection)) {
            throw AlterUser.ADMIN_STAYS.error().exception(AlterUser.ADMIN_STAYS.message());
        }
        guard.confirm(terminal, connection, "delete user " + Text.quote(name) + " and end its connections");
        if (!guard.isDryRun()) {
            await(connection.admin().alterUserScramCredentials(deletions).all());
        }
        report(
                new Deleted(name, guard.isDryRun()),
                (guard.isDryRun() ? "Would delete user " : "Deleted user ") + Text.quote(name) + ".");
    }

    /** Only such a cluster has ACLs. */
    private static boolean requiresLogins(Connection connection) {
        var ofAdmin =
                new AccessControlEntryFilter("User:" + Logins.ADMIN, null, AclOperation.ANY, AclPermissionType.ANY);
        try {
            await(connection
                    .admin()
                    .describeAcls(new AclBindingFilter(ResourcePatternFilter.ANY, ofAdmin))
                    .values());
            return true;
        } catch (SecurityDisabledException open) {
            return false;
        }
    }
}
