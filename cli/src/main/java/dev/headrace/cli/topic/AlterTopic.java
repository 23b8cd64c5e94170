package dev.headrace.cli.topic;

import static dev.headrace.cli.remote.Connection.await;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.Guard;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Assignment;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreatePartitionsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "alter",
        description = {
            "Change a topic's settings, or add partitions.",
            "It asks first when partitions are added, since that moves keys and cannot be undone."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  headrace topic alter orders --set retention.ms=86400000 --unset retention.bytes",
            "  headrace topic alter orders --partitions 24 --yes"
        })
final class AlterTopic extends RemoteCommand {
    record Altered(String topic, int partitions, Map<String, String> set, List<String> unset, boolean dryRun) {}

    @Parameters(paramLabel = "TOPIC")
    private String name = "";

    @Option(names = "--partitions", paramLabel = "N", description = "The new number in all. It can only grow.")
    private @Nullable Integer partitions;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Change a setting. Repeatable.")
    private List<String> assignments = new ArrayList<>();

    @Option(names = "--unset", paramLabel = "KEY", description = "Return a setting to its default. Repeatable.")
    private List<String> unset = new ArrayList<>();

    @Mixin
    private Guard guard = new Guard();

    private Map<String, String> set = Map.of();

    AlterTopic(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        set = Assignment.settings(assignments);
        if (partitions == null && set.isEmpty() && unset.isEmpty()) {
            throw Failure.usage("There is nothing to change. Give --set, --unset or --partitions.");
        }
        if (unset.stream().anyMatch(set::containsKey)) {
            throw Failure.usage("--set and --unset name the same setting. Remove one.");
        }
    }

    @Override
    protected void run(Connection connection) {
        guard.checkCluster(connection);
        int current = connection.topic(name).partitions().size();
        int wanted = partitions == null ? current : partitions;
        // These are two requests. Checking both first keeps a mistake in one from leaving the other applied.
        apply(connection, current, wanted, true);
        var changes = new ArrayList<String>();
        if (wanted != current) {
            String growth = "from " + current + " to " + wanted + " partitions";
            guard.confirm(terminal, connection, "grow topic " + Text.quote(name) + " " + growth + ", which moves keys");
            changes.add(growth);
        }
        if (!guard.isDryRun()) {
            apply(connection, current, wanted, false);
        }
        set.forEach((key, value) -> changes.add(key + "=" + value));
        unset.forEach(key -> changes.add(key + " to its default"));
        report(
                new Altered(name, wanted, set, unset, guard.isDryRun()),
                changes.isEmpty()
                        ? "Topic " + Text.quote(name) + " already has that many partitions."
                        : (guard.isDryRun() ? "Would change" : "Changed") + " topic " + Text.quote(name) + ": "
                                + String.join(", ", changes) + ".");
    }

    private void apply(Connection connection, int current, int wanted, boolean checkOnly) {
        Collection<AlterConfigOp> edits = new ArrayList<>();
        set.forEach(
                (key, value) -> edits.add(new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET)));
        unset.forEach(key -> edits.add(new AlterConfigOp(new ConfigEntry(key, null), AlterConfigOp.OpType.DELETE)));
        if (!edits.isEmpty()) {
            var request = Map.of(new ConfigResource(ConfigResource.Type.TOPIC, name), edits);
            await(connection
                    .admin()
                    .incrementalAlterConfigs(request, new AlterConfigsOptions().validateOnly(checkOnly))
                    .all());
        }
        if (wanted != current) {
            var request = Map.of(name, NewPartitions.increaseTo(wanted));
            await(connection
                    .admin()
                    .createPartitions(request, new CreatePartitionsOptions().validateOnly(checkOnly))
                    .all());
        }
    }
}
