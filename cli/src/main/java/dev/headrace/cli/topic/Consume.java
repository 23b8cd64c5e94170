package dev.headrace.cli.topic;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Bytes;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "consume",
        description = {
            "Print records to standard output, one for each line.",
            "It ends with the last record that was there when it began, unless --follow is given."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  headrace topic consume orders --count 10",
            "  headrace topic consume orders --from latest --follow --json",
            "  headrace topic consume orders --group audit >> orders.txt"
        })
final class Consume extends RemoteCommand {
    private static final String EARLIEST = "earliest";
    private static final String LATEST = "latest";

    @Parameters(paramLabel = "TOPIC")
    private String topic = "";

    @Option(
            names = "--from",
            paramLabel = "WHERE",
            description = "earliest (the default), latest, or an offset. A group resumes from its commits instead.")
    private String from = EARLIEST;

    @Option(names = "--follow", description = "Keep waiting for new records, until Ctrl-C.")
    private boolean follow;

    @Option(names = "--count", paramLabel = "N", description = "Stop after this many records.")
    private long count = Long.MAX_VALUE;

    @Option(names = "--partition", paramLabel = "N", description = "Read only this partition.")
    private @Nullable Integer partition;

    @Option(names = "--group", paramLabel = "GROUP", description = "Join this group, and commit what was printed.")
    private @Nullable String group;

    @Mixin
    private Framing framing = new Framing();

    Consume(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        framing.checkUsage();
        if (fromOffset() && !from.matches("\\d{1,18}")) {
            throw Failure.usage("--from takes earliest, latest or an offset, but was given " + Text.quote(from) + ".");
        }
        if (count < 1) {
            throw Failure.usage("--count takes 1 or more.");
        }
        if (group != null && group.isBlank()) {
            throw Failure.usage("--group is empty. Give it a name, or leave it out.");
        }
        if (group != null && (partition != null || fromOffset())) {
            throw Failure.usage(
                    "A group chooses its partitions and offsets. Leave out --group, or --partition and the offset.");
        }
    }

    @Override
    protected void run(Connection connection) {
        List<TopicPartition> partitions = connection.partitions(topic, partition);
        var config = new HashMap<String, Object>();
        if (group != null) {
            config.put(ConsumerConfig.GROUP_ID_CONFIG, group);
            config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, from);
        }
        try (var consumer = connection.newConsumer(config)) {
            var reading = new Reading(consumer, terminal, printer(), count);
            if (group != null) {
                reading.joinGroup(topic);
            } else {
                consumer.assign(partitions);
                seek(consumer, partitions);
            }
            if (follow) {
                reading.follow();
            } else {
                reading.readUpTo(consumer.endOffsets(partitions), connection.timeout());
            }
        } catch (TopicAuthorizationException e) {
            // Neither reply has room for the cluster's own words, and a closed topic answers with the same code.
            throw Failure.of(
                    "This user may not read topic " + Text.quote(topic) + ". An administrator can grant READ with"
                            + " 'headrace acl add', or, if the topic has accept.reads=false, set that to true.",
                    e);
        } catch (GroupAuthorizationException e) {
            throw Failure.of(
                    "This user may not join group " + Text.quote(String.valueOf(group))
                            + ". An administrator can grant READ on it with 'headrace acl add'.",
                    e);
        }
    }

    private boolean fromOffset() {
        return !from.equals(EARLIEST) && !from.equals(LATEST);
    }

    private void seek(Consumer<byte[], byte[]> consumer, List<TopicPartition> partitions) {
        if (from.equals(EARLIEST)) {
            consumer.seekToBeginning(partitions);
            return;
        }
        // The client would answer an offset past the end by starting again from the beginning.
        long offset = fromOffset() ? Long.parseLong(from) : Long.MAX_VALUE;
        Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
        if (fromOffset() && ends.values().stream().allMatch(end -> end < offset)) {
            throw Failure.of("Offset " + offset + " is past the end. See the offsets with 'headrace topic describe'.");
        }
        ends.forEach((each, end) -> consumer.seek(each, Math.min(offset, end)));
    }

    private Reading.Printer printer() {
        if (json) {
            return this::printJson;
        }
        byte[] delimiter = framing.delimiter();
        byte[] separator = framing.keySeparator();
        return record -> {
            if (framing.hasKeys() && record.key() != null) {
                terminal.write(record.key());
            }
            terminal.write(separator);
            if (record.value() != null) {
                terminal.write(record.value());
            }
            terminal.write(delimiter);
        };
    }

    private void printJson(ConsumerRecord<byte[], byte[]> record) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("topic", record.topic());
        fields.put("partition", record.partition());
        fields.put("offset", record.offset());
        fields.put("timestampMs", record.timestamp());
        Bytes.putRecord(fields, record.key(), record.value(), record.headers());
        Json.print(terminal, fields);
    }
}
