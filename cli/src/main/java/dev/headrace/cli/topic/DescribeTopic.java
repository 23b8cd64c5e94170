package dev.headrace.cli.topic;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "describe",
        description = "Show a topic's partitions, offsets and settings.",
        footerHeading = "%nExample:%n",
        footer = "  headrace topic describe orders --all-settings")
final class DescribeTopic extends RemoteCommand {
    record Described(String topic, String id, boolean internal, List<Partition> partitions, List<Setting> settings) {}

    record Partition(
            int partition,
            @Nullable Integer leader,
            List<Integer> replicas,
            List<Integer> inSync,
            @Nullable Long startOffset,
            @Nullable Long endOffset) {}

    record Setting(String name, @Nullable String value, String source) {}

    @Parameters(paramLabel = "TOPIC")
    private String name = "";

    @Option(names = "--all-settings", description = "Also show settings that are at their defaults. JSON always does.")
    private boolean allSettings;

    DescribeTopic(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(Connection connection) {
        TopicDescription topic = connection.topic(name);
        List<Setting> settings = connection.settings(ConfigResource.Type.TOPIC, name).entries().stream()
                .map(entry -> new Setting(entry.name(), entry.value(), source(entry)))
                .filter(setting -> json || allSettings || !setting.source().equals("default"))
                .sorted(Comparator.comparing(Setting::name))
                .toList();
        var described = new Described(
                name, topic.topicId().toString(), topic.isInternal(), partitions(connection, topic), settings);
        if (json) {
            Json.print(terminal, described);
        } else {
            print(described);
        }
    }

    private static List<Partition> partitions(Connection connection, TopicDescription topic) {
        List<TopicPartition> led = topic.partitions().stream()
                .filter(info -> leader(info) != null)
                .map(info -> new TopicPartition(topic.name(), info.partition()))
                .toList();
        Map<TopicPartition, Long> starts = connection.offsets(led, OffsetSpec.earliest());
        Map<TopicPartition, Long> ends = connection.offsets(starts.keySet(), OffsetSpec.latest());
        var partitions = new ArrayList<Partition>();
        for (TopicPartitionInfo info : topic.partitions()) {
            var key = new TopicPartition(topic.name(), info.partition());
            partitions.add(new Partition(
                    info.partition(),
                    leader(info),
                    ids(info.replicas()),
                    ids(info.isr()),
                    starts.get(key),
                    ends.get(key)));
        }
        return partitions;
    }

    private void print(Described topic) {
        terminal.println("Topic " + topic.topic() + ", id " + topic.id());
        terminal.println("");
        var partitions = new Table("PARTITION", "LEADER", "REPLICAS", "IN-SYNC", "START", "END");
        topic.partitions()
                .forEach(p -> partitions.add(
                        p.partition(), p.leader(), p.replicas(), p.inSync(), p.startOffset(), p.endOffset()));
        partitions.print(terminal);
        if (!topic.settings().isEmpty()) {
            terminal.println("");
            var settings = new Table("SETTING", "VALUE", "SOURCE");
            topic.settings().forEach(setting -> settings.add(setting.name(), setting.value(), setting.source()));
            settings.print(terminal);
        }
    }

    private static @Nullable Integer leader(TopicPartitionInfo info) {
        return info.leader() == null || info.leader().id() < 0
                ? null
                : info.leader().id();
    }

    private static List<Integer> ids(List<Node> nodes) {
        return nodes.stream().map(Node::id).toList();
    }

    private static String source(ConfigEntry entry) {
        return switch (entry.source()) {
            case DYNAMIC_TOPIC_CONFIG -> "topic";
            case DEFAULT_CONFIG -> "default";
            default -> "cluster";
        };
    }
}
