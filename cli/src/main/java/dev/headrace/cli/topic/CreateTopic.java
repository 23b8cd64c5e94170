package dev.headrace.cli.topic;

import static dev.headrace.cli.remote.Connection.await;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Assignment;
import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "create",
        description = "Create a topic.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  headrace topic create orders --partitions 12",
            "  headrace topic create prices --set cleanup.policy=compact --if-not-exists"
        })
final class CreateTopic extends RemoteCommand {
    record Created(String topic, int partitions, boolean existed, boolean dryRun) {}

    @Parameters(paramLabel = "TOPIC")
    private String name = "";

    @Option(names = "--partitions", paramLabel = "N", description = "Default: the cluster's num.partitions.")
    private @Nullable Integer partitions;

    @Option(names = "--replicas", paramLabel = "N", description = "A fixed replication factor. Default: the cluster's.")
    private @Nullable Short replicas;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A topic setting. Repeatable.")
    private List<String> assignments = new ArrayList<>();

    @Option(names = "--if-not-exists", description = "Succeed, and change nothing, if the topic exists.")
    private boolean mayExist;

    @Option(names = "--dry-run", description = "Check the request, and change nothing.")
    private boolean dryRun;

    private Map<String, String> settings = Map.of();

    CreateTopic(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        if ((partitions != null && partitions < 1) || (replicas != null && replicas < 1)) {
            throw Failure.usage("--partitions and --replicas take 1 or more.");
        }
        settings = Assignment.settings(assignments);
    }

    @Override
    protected void run(Connection connection) {
        var topic =
                new NewTopic(name, Optional.ofNullable(partitions), Optional.ofNullable(replicas)).configs(settings);
        var result = connection.admin().createTopics(List.of(topic), new CreateTopicsOptions().validateOnly(dryRun));
        try {
            int count = await(result.numPartitions(name));
            report(
                    new Created(name, count, false, dryRun),
                    (dryRun ? "Would create" : "Created") + " topic " + Text.quote(name) + " with "
                            + Count.of(count, "partition") + ".");
        } catch (TopicExistsException e) {
            String exists = "Topic " + Text.quote(name) + " already exists.";
            if (!mayExist) {
                throw Failure.of(exists + " Change it with 'headrace topic alter', or add --if-not-exists.", e);
            }
            report(new Created(name, connection.topic(name).partitions().size(), true, dryRun), exists);
        }
    }
}
