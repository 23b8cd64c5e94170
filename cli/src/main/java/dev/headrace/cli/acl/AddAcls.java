package dev.headrace.cli.acl;

import static dev.headrace.cli.remote.Connection.await;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.acl.AclChecks;
import dev.headrace.protocol.Refusal;
import java.util.List;
import org.apache.kafka.common.acl.AclBinding;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "add",
        description = "Allow or deny operations. It prints the ACLs, which every live node then enforces.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  headrace acl add ada --allow write --topic orders",
            "  headrace acl add bob --allow read --topic orders --group billing",
            "  headrace acl add eve --allow all --topic eve- --group eve- --prefixed",
            "  headrace acl add '*' --deny all --topic payroll"
        })
final class AddAcls extends RemoteCommand {
    @Parameters(paramLabel = "USER", description = "A user's name, a principal such as User:ada, or * for all.")
    private String user = "";

    @Mixin
    private Selection selection = new Selection();

    AddAcls(Terminal terminal) {
        super(terminal);
    }

    /** The cluster would take the valid ones, and one that allows may rely on one that denies. */
    @Override
    protected void checkUsage() {
        selection.check();
        try {
            selection.acls(Selection.principal(user)).forEach(AclChecks::check);
        } catch (Refusal refusal) {
            throw Failure.usage(refusal.getMessage() + ".");
        }
    }

    @Override
    protected void run(Connection connection) {
        List<AclBinding> acls = selection.acls(Selection.principal(user));
        await(connection.admin().createAcls(acls).all());
        Shown.print(acls, terminal, json);
    }
}
