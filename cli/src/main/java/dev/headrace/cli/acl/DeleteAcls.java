package dev.headrace.cli.acl;

import static dev.headrace.cli.remote.Connection.await;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.Guard;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import java.util.Collection;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "delete",
        description = "Delete the ACLs that have all that is given, spelled as it was for add. It prints them.",
        footerHeading = "%nExamples:%n",
        footer = {"  headrace acl delete ada --allow write --topic orders", "  headrace acl delete ada --dry-run"})
final class DeleteAcls extends RemoteCommand {
    @Parameters(paramLabel = "USER", arity = "0..1")
    private @Nullable String user;

    @Mixin
    private Selection selection = new Selection();

    @Mixin
    private Guard guard = new Guard();

    DeleteAcls(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        selection.check();
        if (user == null && selection.isEmpty()) {
            throw Failure.usage("Say which ACLs to delete: give a user, a resource or an operation.");
        }
    }

    @Override
    protected void run(Connection connection) {
        guard.checkCluster(connection);
        var ofUser = new AclBindingFilter(
                ResourcePatternFilter.ANY,
                new AccessControlEntryFilter(
                        user == null ? null : Selection.principal(user),
                        null,
                        AclOperation.ANY,
                        AclPermissionType.ANY));
        Collection<AclBinding> acls = await(
                        connection.admin().describeAcls(ofUser).values())
                .stream()
                .filter(acl -> selection.matches(acl, false))
                .toList();
        if (acls.isEmpty()) {
            throw Failure.of("No ACL matches. See 'headrace acl list'; a prefixed one needs --prefixed.");
        }
        long denials = acls.stream()
                .filter(acl -> acl.entry().permissionType() == AclPermissionType.DENY)
                .count();
        guard.confirm(
                terminal,
                connection,
                "delete " + Count.of(acls.size(), "ACL")
                        + (denials == 0 ? "" : ", with " + Count.of(denials, "denial")));
        if (guard.isDryRun()) {
            terminal.tell("These would be deleted:");
        } else {
            // One by one, so that an ACL made while the user was thinking is safe.
            acls = await(connection
                    .admin()
                    .deleteAcls(acls.stream().map(AclBinding::toFilter).toList())
                    .all());
        }
        Shown.print(acls, terminal, json);
    }
}
