package dev.headrace.cli.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Assignment;
import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "produce",
        description = {
            "Write records from standard input, one for each line.",
            "It succeeds only when the cluster has acknowledged every one."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  echo hello | headrace topic produce greetings",
            "  headrace topic produce prices --key-separator '\\t' < prices.tsv",
            "  headrace topic produce images --key logo --delimiter '' < logo.png"
        })
final class Produce extends RemoteCommand {
    record Produced(String topic, long records) {}

    private record Rejected(long recordNumber, Failure cause) {}

    private static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");
    private static final int MAX_RECORD_BYTES = 100 * 1024 * 1024;
    private static final int BATCH_BYTES = 64 * 1024;
    private static final long BUFFER_BYTES = 16L * 1024 * 1024;

    @Parameters(paramLabel = "TOPIC")
    private String topic = "";

    @Mixin
    private Framing framing = new Framing();

    @Option(names = "--key", paramLabel = "TEXT", description = "The key of every record. Default: none.")
    private @Nullable String key;

    @Option(names = "--header", paramLabel = "KEY=VALUE", description = "A header of every record. Repeatable.")
    private List<String> headerArguments = new ArrayList<>();

    @Option(names = "--partition", paramLabel = "N", description = "Default: chosen by the key, or spread.")
    private @Nullable Integer partition;

    @Option(names = "--tombstones", description = "Write an empty value as null, which deletes its key on compaction.")
    private boolean tombstones;

    @Option(
            names = "--compression",
            paramLabel = "CODEC",
            description = "none (the default), gzip, snappy, lz4 or zstd.")
    private String compression = "none";

    private final List<Header> headers = new ArrayList<>();

    // The producer's thread writes these.
    private final AtomicLong acknowledged = new AtomicLong();
    private final AtomicReference<@Nullable Rejected> firstRejected = new AtomicReference<>();

    Produce(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        framing.checkUsage();
        if (key != null && framing.hasKeys()) {
            throw Failure.usage("--key and --key-separator both give the key. Remove one.");
        }
        if (!CODECS.contains(compression)) {
            throw Failure.usage("--compression takes one of " + String.join(", ", CODECS) + ".");
        }
        for (String argument : headerArguments) {
            Assignment header = Assignment.parse("--header", argument);
            headers.add(new RecordHeader(header.key(), header.value().getBytes(UTF_8)));
        }
    }

    /** The right to write does not show a topic's settings. Without them, only the cluster judges the size. */
    private int maxRecordBytes(Connection connection) {
        try {
            String limit = connection
                    .settings(ConfigResource.Type.TOPIC, topic)
                    .get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG)
                    .value();
            return Math.min(Integer.parseInt(limit), MAX_RECORD_BYTES);
        } catch (TopicAuthorizationException e) {
            return MAX_RECORD_BYTES;
        }
    }

    @Override
    protected void run(Connection connection) {
        connection.partitions(topic, partition);
        int maxBytes = maxRecordBytes(connection);
        try (var producer = connection.newProducer(Map.of(
                ProducerConfig.COMPRESSION_TYPE_CONFIG,
                compression,
                ProducerConfig.BATCH_SIZE_CONFIG,
                Math.min(BATCH_BYTES, maxBytes / 2),
                // The cluster judges the size; the client's own estimate runs high.
                ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
                maxBytes + BATCH_BYTES,
                ProducerConfig.BUFFER_MEMORY_CONFIG,
                BUFFER_BYTES + maxBytes))) {
            send(connection, producer, new RecordInput(terminal.in(), framing.delimiter(), maxBytes));
        }
        Rejected rejected = firstRejected.get();
        String stored = Count.of(acknowledged.get(), "record");
        if (rejected != null) {
            throw Failure.of(
                    "Record " + rejected.recordNumber() + " failed: "
                            + rejected.cause().getMessage() + " The cluster acknowledged " + stored + ".",
                    rejected.cause());
        }
        report(new Produced(topic, acknowledged.get()), "Wrote " + stored + " to " + Text.quote(topic) + ".");
    }

    private void send(Connection connection, Producer<byte[], byte[]> producer, RecordInput input) {
        byte[] separator = framing.keySeparator();
        for (long count = 1; firstRejected.get() == null; count++) {
            long number = count;
            try {
                byte[] bytes = input.next();
                if (bytes == null) {
                    return;
                }
                var unused = producer.send(toRecord(bytes, separator), (stored, error) -> {
                    if (error == null) {
                        acknowledged.incrementAndGet();
                    } else {
                        reject(
                                number,
                                connection.explain(error instanceof KafkaException k ? k : new KafkaException(error)));
                    }
                });
            } catch (Failure e) {
                reject(number, e);
            } catch (KafkaException e) {
                reject(number, connection.explain(e));
            }
        }
    }

    private void reject(long number, Failure cause) {
        firstRejected.updateAndGet(
                earlier -> earlier != null && earlier.recordNumber() < number ? earlier : new Rejected(number, cause));
    }

    private ProducerRecord<byte[], byte[]> toRecord(byte[] bytes, byte[] separator) {
        byte[] recordKey = key == null ? null : key.getBytes(UTF_8);
        byte[] value = bytes;
        if (framing.hasKeys()) {
            int at = RecordInput.indexOf(bytes, 0, bytes.length, separator);
            if (at < 0) {
                throw Failure.of("It has no key separator. Correct the input or --key-separator.");
            }
            recordKey = Arrays.copyOf(bytes, at);
            value = Arrays.copyOfRange(bytes, at + separator.length, bytes.length);
        }
        return new ProducerRecord<>(
                topic, partition, recordKey, tombstones && value.length == 0 ? null : value, headers);
    }
}
