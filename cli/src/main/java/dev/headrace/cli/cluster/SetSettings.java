package dev.headrace.cli.cluster;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.Guard;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Assignment;
import dev.headrace.cli.terminal.Terminal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "set",
        description = "Change cluster-wide settings. They take effect at once, on every node.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  headrace cluster set log.retention.ms=86400000",
            "  headrace cluster set logging.levels=debug logging.connection.traces=true"
        })
final class SetSettings extends RemoteCommand {
    @Parameters(paramLabel = "KEY=VALUE", arity = "1..*")
    private List<String> assignments = new ArrayList<>();

    @Mixin
    private Guard guard = new Guard();

    private Map<String, String> values = Map.of();

    SetSettings(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        values = Assignment.settings("cluster set", assignments);
    }

    @Override
    protected void run(Connection connection) {
        var change = new SettingChange(values, List.of(), guard.isDryRun());
        report(change, change.apply(connection, guard));
    }
}
