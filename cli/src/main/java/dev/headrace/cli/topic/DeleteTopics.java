package dev.headrace.cli.topic;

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
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicCollection;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "delete",
        description = "Delete topics and all their records.",
        footerHeading = "%nExamples:%n",
        footer = {"  headrace topic delete orders --dry-run", "  headrace topic delete orders --cluster staging --yes"})
final class DeleteTopics extends RemoteCommand {
    record Deleted(String topic, String id, int partitions, boolean dryRun) {}

    @Parameters(paramLabel = "TOPIC", arity = "1..*")
    private List<String> names = new ArrayList<>();

    @Mixin
    private Guard guard = new Guard();

    DeleteTopics(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(Connection connection) {
        guard.checkCluster(connection);
        List<TopicDescription> topics =
                names.stream().distinct().map(connection::topic).toList();
        for (TopicDescription topic : topics) {
            if (topic.isInternal()) {
                throw Failure.of("Topic " + Text.quote(topic.name()) + " holds the cluster's own state. Leave it out.");
            }
        }
        String all = topics.stream().map(DeleteTopics::summary).collect(Collectors.joining(" and "));
        guard.confirm(terminal, connection, "delete " + all + " with every record");
        for (TopicDescription topic : topics) {
            if (!guard.isDryRun()) {
                // By id, so that a topic made under the same name while the user was thinking is safe.
                await(connection
                        .admin()
                        .deleteTopics(TopicCollection.ofTopicIds(List.of(topic.topicId())))
                        .all());
            }
            report(
                    new Deleted(
                            topic.name(),
                            topic.topicId().toString(),
                            topic.partitions().size(),
                            guard.isDryRun()),
                    (guard.isDryRun() ? "Would delete " : "Deleted ") + summary(topic) + ".");
        }
    }

    private static String summary(TopicDescription topic) {
        return "topic " + Text.quote(topic.name()) + " ("
                + Count.of(topic.partitions().size(), "partition") + ")";
    }
}
