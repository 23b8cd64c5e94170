package dev.headrace.cli.topic;

import static dev.headrace.cli.remote.Connection.await;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.Guard;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import dev.headrace.server.views.ViewCalls.Described;
import dev.headrace.server.views.ViewCalls.Listing;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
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
    private static final int MAX_VIEWS_NAMED = 5;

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
        List<Described> views =
                connection.api().get("/views", Listing.class).value().views();
        Set<String> viewNames = views.stream().map(Described::name).collect(Collectors.toSet());
        // A source can go only once its views have.
        List<TopicDescription> topics = names.stream()
                .distinct()
                .sorted(Comparator.comparing(name -> !viewNames.contains(name)))
                .map(connection::topic)
                .toList();
        topics.forEach(topic -> checkDeletable(topic, views));
        String all = topics.stream().map(topic -> summary(topic, viewNames)).collect(Collectors.joining(" and "));
        guard.confirm(
                terminal, connection, "delete " + all + (viewNames.containsAll(names) ? "" : " with every record"));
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
                    (guard.isDryRun() ? "Would delete " : "Deleted ") + summary(topic, viewNames) + ".");
        }
    }

    /** The cluster would refuse too, but only after the earlier topics are gone, and not in a dry run. */
    private void checkDeletable(TopicDescription topic, List<Described> views) {
        String name = Text.quote(topic.name());
        if (topic.isInternal()) {
            throw Failure.of("Topic " + name + " holds the cluster's own state. Leave it out.");
        }
        List<String> remaining = views.stream()
                .filter(view -> view.source().equals(topic.name()) && !names.contains(view.name()))
                .map(view -> view.group() == null ? view.name() : "that of group " + Text.quote(view.group()))
                .toList();
        if (!remaining.isEmpty()) {
            int unnamed = remaining.size() - MAX_VIEWS_NAMED;
            throw Failure.of("Topic " + name + " has views: "
                    + remaining.stream().limit(MAX_VIEWS_NAMED).collect(Collectors.joining(", "))
                    + (unnamed > 0 ? " and " + unnamed + " more, which 'headrace view list' shows" : "")
                    + ". Name them too, or delete them first; a group's view goes when the group is deleted.");
        }
    }

    private static String summary(TopicDescription topic, Set<String> viewNames) {
        return (viewNames.contains(topic.name()) ? "view " : "topic ") + Text.quote(topic.name()) + " ("
                + Count.of(topic.partitions().size(), "partition") + ")";
    }
}
