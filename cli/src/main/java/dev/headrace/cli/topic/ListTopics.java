package dev.headrace.cli.topic;

import static dev.headrace.cli.remote.Connection.await;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import java.util.ArrayList;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "list",
        description = "List topics.",
        footerHeading = "%nExample:%n",
        footer = "  headrace topic list --json | jq -r '.[].topic'")
final class ListTopics extends RemoteCommand {
    record Listed(String topic, String id, int partitions, int replicas, boolean internal) {}

    @Option(names = "--internal", description = "Include the cluster's own topics.")
    private boolean internal;

    ListTopics(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(Connection connection) {
        var names = await(connection
                .admin()
                .listTopics(new ListTopicsOptions().listInternal(internal))
                .names());
        var topics = new ArrayList<Listed>();
        new TreeMap<>(connection.admin().describeTopics(names).topicNameValues()).forEach((name, description) -> {
            try {
                topics.add(listed(await(description)));
            } catch (UnknownTopicOrPartitionException e) {
                terminal.tell("Topic " + name + " was deleted meanwhile.");
            }
        });
        if (json) {
            Json.print(terminal, topics);
            return;
        }
        var table = new Table("TOPIC", "PARTITIONS", "REPLICAS");
        topics.forEach(topic -> table.add(topic.topic(), topic.partitions(), topic.replicas()));
        table.print(terminal);
    }

    private static Listed listed(TopicDescription topic) {
        int replicas = topic.partitions().stream()
                .mapToInt(p -> p.replicas().size())
                .min()
                .orElse(0);
        return new Listed(
                topic.name(), topic.topicId().toString(), topic.partitions().size(), replicas, topic.isInternal());
    }
}
