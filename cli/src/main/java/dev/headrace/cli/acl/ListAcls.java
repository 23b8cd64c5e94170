package dev.headrace.cli.acl;

import static dev.headrace.cli.remote.Connection.await;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Terminal;
import java.util.List;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "list",
        description = "List ACLs. A name also finds those for * and for its prefixes, and a user those for all users.",
        footerHeading = "%nExamples:%n",
        footer = {"  headrace acl list ada", "  headrace acl list --topic orders"})
final class ListAcls extends RemoteCommand {
    @Parameters(paramLabel = "USER", arity = "0..1")
    private @Nullable String user;

    @Mixin
    private Selection selection = new Selection();

    ListAcls(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        selection.check();
    }

    @Override
    protected void run(Connection connection) {
        List<String> principals = user == null ? List.of() : List.of(Selection.principal(user), "User:*");
        List<AclBinding> acls = await(
                        connection.admin().describeAcls(AclBindingFilter.ANY).values())
                .stream()
                .filter(acl ->
                        principals.isEmpty() || principals.contains(acl.entry().principal()))
                .filter(acl -> selection.matches(acl, true))
                .toList();
        Shown.print(acls, terminal, json);
    }
}
