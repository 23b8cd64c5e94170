package dev.headrace.cli.storage;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.raft.StoredMetadata;
import dev.headrace.protocol.Text;
import dev.headrace.storage.Disk;
import dev.headrace.storage.StoreInspector;
import dev.headrace.storage.StoreInspector.LogSummary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "dump",
        description = {
            "List the stored logs, or print a topic's batches and records.",
            "It prints all that it can read, and exits 1 if it meets damage."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  headrace storage dump",
            "  headrace storage dump orders --partition 0 --from 1200",
            "  headrace storage dump orders --json | jq -r '.records[].value'"
        })
final class Dump extends OfflineCommand {
    record Listed(
            @Nullable String topic,
            String id,
            int partition,
            long startOffset,
            long endOffset,
            int segments,
            long sizeBytes,
            @Nullable String damage) {}

    @Parameters(paramLabel = "TOPIC", arity = "0..1", description = "A name or an id. Without it, the logs are listed.")
    private @Nullable String topic;

    @Option(names = "--partition", paramLabel = "N", description = "Only this partition.")
    private @Nullable Integer partition;

    @Option(names = "--from", paramLabel = "OFFSET", description = "Leave out the records before this offset.")
    private long fromOffset;

    @Option(names = "--no-records", description = "Print only the batches' headers.")
    private boolean headersOnly;

    private final List<String> damage = new ArrayList<>();

    Dump(Terminal terminal) {
        super(terminal);
    }

    @Override
    void checkUsage() {
        if (topic == null && (partition != null || fromOffset != 0 || headersOnly)) {
            throw Failure.usage("--partition, --from and --no-records apply to one topic. Name it.");
        }
        if (fromOffset < 0 || (partition != null && partition < 0)) {
            throw Failure.usage("--partition and --from take 0 or more.");
        }
    }

    @Override
    protected void run(DataDirectory directory) throws IOException {
        ClusterImage image = ClusterImage.EMPTY;
        try {
            image = StoredMetadata.read(directory).image();
        } catch (IOException e) {
            // This is just when records most need to be rescued.
            damage.add("Topics are known only by id. " + e.getMessage());
        }
        try (var store = StoreInspector.open(Disk.local(), directory.records())) {
            if (topic == null) {
                list(store.logs(), image);
            } else {
                dump(store, logsOf(topic, store.logs(), image), image);
            }
        }
        if (!damage.isEmpty()) {
            throw Failure.of(
                    damage.get(0) + (damage.size() > 1 ? " (and more)" : "") + ". Run 'headrace storage verify'.");
        }
    }

    private void list(List<LogSummary> logs, ClusterImage image) {
        List<Listed> listed = logs.stream()
                .map(log -> new Listed(
                        nameOf(image, log.id().topicId()),
                        log.id().topicId().toString(),
                        log.id().index(),
                        log.startOffset(),
                        log.endOffset(),
                        log.segments(),
                        log.sizeBytes(),
                        log.damage()))
                .sorted(Comparator.comparing(log -> Objects.toString(log.topic(), "")))
                .toList();
        logs.stream().map(LogSummary::damage).filter(Objects::nonNull).forEach(damage::add);
        if (json) {
            Json.print(terminal, listed);
            return;
        }
        var table = new Table("TOPIC", "ID", "PARTITION", "START", "END", "SEGMENTS", "BYTES", "DAMAGE");
        listed.forEach(l -> table.add(
                l.topic(),
                l.id(),
                l.partition(),
                l.startOffset(),
                l.endOffset(),
                l.segments(),
                l.sizeBytes(),
                l.damage()));
        table.print(terminal);
    }

    /** A partition that was never written has no log, and is empty. */
    private List<LogSummary> logsOf(String nameOrId, List<LogSummary> all, ClusterImage image) {
        Topic known = image.topic(nameOrId) != null
                ? image.topic(nameOrId)
                : image.topics().stream()
                        .filter(each -> each.id().toString().equals(nameOrId))
                        .findAny()
                        .orElse(null);
        String id = known == null ? nameOrId : known.id().toString();
        List<LogSummary> logs = all.stream()
                .filter(log -> log.id().topicId().toString().equals(id))
                .filter(log -> partition == null || log.id().index() == partition)
                .toList();
        if (logs.isEmpty() && (known == null || (partition != null && known.partition(partition) == null))) {
            throw Failure.of("There is no " + (partition == null ? "" : "partition " + partition + " of ") + "topic "
                    + Text.quote(nameOrId) + " here. 'headrace storage dump' lists names and ids.");
        }
        return logs;
    }

    private void dump(StoreInspector store, List<LogSummary> logs, ClusterImage image) {
        for (LogSummary log : logs) {
            long from = Math.max(fromOffset, log.startOffset());
            var printer = new BatchPrinter(
                    terminal, json, nameOf(image, log.id().topicId()), log.id(), headersOnly ? Long.MAX_VALUE : from);
            try {
                store.dump(log.id(), from, printer);
                if (log.damage() != null) {
                    damage.add(log.damage());
                }
            } catch (IOException e) {
                damage.add(String.valueOf(e.getMessage()));
            }
        }
    }
}
