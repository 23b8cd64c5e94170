package dev.headrace.cli.group;

import static dev.headrace.cli.remote.Connection.await;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.Guard;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "delete",
        description = "Delete groups that have no members, and their committed offsets.",
        footerHeading = "%nExample:%n",
        footer = "  headrace group delete billing --cluster staging --yes")
final class DeleteGroups extends RemoteCommand {
    record Deleted(String group, int offsets, boolean dryRun) {}

    @Parameters(paramLabel = "GROUP", arity = "1..*")
    private List<String> names = new ArrayList<>();

    @Mixin
    private Guard guard = new Guard();

    DeleteGroups(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(Connection connection) {
        guard.checkCluster(connection);
        List<Groups.Group> doomed;
        try (var groups = new Groups(connection)) {
            doomed = names.stream().distinct().map(groups::get).toList();
        }
        for (Groups.Group group : doomed) {
            if (!group.members().isEmpty()) {
                throw Failure.of(inUse(group));
            }
        }
        String all = doomed.stream().map(DeleteGroups::summary).collect(Collectors.joining(" and "));
        guard.confirm(terminal, connection, "delete " + all);
        for (Groups.Group group : doomed) {
            try {
                if (!guard.isDryRun()) {
                    await(connection
                            .admin()
                            .deleteConsumerGroups(List.of(group.name()))
                            .all());
                }
            } catch (GroupNotEmptyException e) {
                throw Failure.of(inUse(group), e);
            }
            report(
                    new Deleted(group.name(), group.committed().size(), guard.isDryRun()),
                    (guard.isDryRun() ? "Would delete " : "Deleted ") + summary(group) + ".");
        }
    }

    private static String inUse(Groups.Group group) {
        return "Group " + Text.quote(group.name())
                + " has members. Stop them first; 'headrace group describe' lists them.";
    }

    private static String summary(Groups.Group group) {
        return "group " + Text.quote(group.name()) + " ("
                + Count.of(group.committed().size(), "committed offset") + ")";
    }
}
