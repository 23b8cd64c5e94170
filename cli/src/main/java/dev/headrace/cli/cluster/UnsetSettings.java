package dev.headrace.cli.cluster;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.Guard;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Terminal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.ConfigEntry;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "unset",
        description = "Return cluster-wide settings to their defaults.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  headrace cluster unset log.retention.ms",
            "  headrace cluster unset logging.levels logging.connection.traces"
        })
final class UnsetSettings extends RemoteCommand {
    @Parameters(paramLabel = "KEY", arity = "1..*")
    private List<String> keys = new ArrayList<>();

    @Mixin
    private Guard guard = new Guard();

    UnsetSettings(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(Connection connection) {
        // Kafka's protocol lets an unknown name pass, and a mistyped one would then seem to have been unset.
        List<String> known = connection.nodeSettings().entries().stream()
                .map(ConfigEntry::name)
                .toList();
        for (String key : keys) {
            if (!known.contains(key)) {
                throw GetSettings.unknown(key, known);
            }
        }
        var change = new SettingChange(Map.of(), keys.stream().distinct().toList(), guard.isDryRun());
        report(change, change.apply(connection, guard));
    }
}
