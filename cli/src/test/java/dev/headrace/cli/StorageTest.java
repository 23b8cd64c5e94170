package dev.headrace.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AbortTransactionSpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageTest {
    @TempDir
    Path directory;

    @BeforeEach
    void storeRecords() {
        try (var node = new StartedNode(directory)) {
            node.cli("topic create orders --partitions 2").succeeds();
            node.cli("topic produce orders --partition 0 --key k")
                    .input("first\nsec\u001bond\n")
                    .succeeds();
            node.cli("topic produce orders --partition 0").input("fragile\n").succeeds();
            node.cli("topic produce orders --partition 1").input("other\n").succeeds();

            assertThat(storage("verify").fails(1)).contains("locked");
            assertThat(storage("dump").fails(1)).contains("locked");
        }
    }

    @Test
    void aStoppedNodesRecordsAreReadByNameOrId() {
        assertThat(storage("verify").succeeds()).contains("no damage");
        JsonNode logs = storage("dump").json();
        assertThat(logs.findValuesAsText("endOffset")).containsExactly("3", "1");

        assertThat(storage("dump orders --partition 0 --from 1").succeeds())
                .contains("offset=1", "key='k' value='sec\\u001bond'", "key=null value='fragile'")
                .doesNotContain("first", "other");
        assertThat(storage("dump --partition 1", logs.get(0).get("id").asText())
                        .json()
                        .at("/records/0/value")
                        .asText())
                .isEqualTo("other");
        assertThat(storage("dump orders --no-records").succeeds())
                .contains("offsets=2..2")
                .doesNotContain("value=");
        assertThat(storage("dump nothing").fails(1)).contains("no topic 'nothing'");
        assertThat(new Cli("storage verify --data-dir", directory.resolve("none")).fails(1))
                .contains("--data-dir");
    }

    @Test
    void aDumpShowsACommitAndAnOperatorsAbort() throws Exception {
        var partition = new TopicPartition("orders", 1);
        try (var node = new StartedNode(directory);
                Admin admin = Admin.create(node.clientConfig())) {
            var config = new HashMap<>(node.clientConfig());
            config.put("transactional.id", "transfers");
            try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
                producer.initTransactions();
                producer.beginTransaction();
                producer.send(new ProducerRecord<>("orders", 1, "k", "paid")).get();
                producer.commitTransaction();
                producer.beginTransaction();
                producer.send(new ProducerRecord<>("orders", 1, "k", "hung")).get();
                ProducerState hung = admin
                        .describeProducers(List.of(partition))
                        .partitionResult(partition)
                        .get()
                        .activeProducers()
                        .stream()
                        .filter(state -> state.currentTransactionStartOffset().equals(OptionalLong.of(3)))
                        .findFirst()
                        .orElseThrow();
                admin.abortTransaction(new AbortTransactionSpec(
                                partition,
                                hung.producerId(),
                                (short) hung.producerEpoch(),
                                hung.coordinatorEpoch().orElseThrow()))
                        .all()
                        .get();
            }
        }

        assertThat(storage("dump orders --partition 1 --from 1").succeeds())
                .containsSubsequence("transactional", "value='paid'", "marker=commit", "value='hung'", "marker=abort");
    }

    @Test
    void damageIsNamedAndTheRestIsStillDumped() throws IOException {
        Path segment = corrupt("records/segments", "fragile");
        byte[] before = Files.readAllBytes(segment);

        var verify = storage("verify --json");
        verify.fails(1);
        var dump = storage("dump orders");

        JsonNode finding = Cli.parse(verify.out()).at("/findings/0");
        assertThat(finding.get("file").asText()).isEqualTo(segment.toString());
        assertThat(finding.get("topic").asText()).isEqualTo("orders");
        assertThat(finding.get("offset").asLong()).isEqualTo(2);
        assertThat(dump.fails(1)).contains(segment.toString());
        assertThat(dump.out()).contains("first", "other").doesNotContain("ragile");
        assertThat(segment).hasBinaryContent(before);
        assertThat(storage("verify").outputFailsWith("Broken pipe").run()).isEqualTo(1);
    }

    @Test
    void recordsAreRescuedByIdWhenTheMetadataIsDamaged() throws IOException {
        String id = storage("dump").json().get(0).get("id").asText();
        corrupt("metadata", "orders");

        var verify = storage("verify");
        var dump = storage("dump", id);

        verify.fails(1);
        assertThat(verify.out()).contains("corruption", "metadata");
        assertThat(dump.fails(1)).contains("known only by id");
        assertThat(dump.out()).contains("first", "fragile", "other");
    }

    private Cli storage(String words, Object... more) {
        return new Cli("storage " + words, more).with("--data-dir", directory);
    }

    /** Flips a bit of the text in every file that has it, and returns the last of them. */
    private Path corrupt(String folder, String text) throws IOException {
        Path found = null;
        try (Stream<Path> files = Files.walk(directory.resolve(folder))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                byte[] bytes = Files.readAllBytes(file);
                int at = new String(bytes, ISO_8859_1).indexOf(text);
                if (at >= 0) {
                    bytes[at] ^= 1;
                    found = Files.write(file, bytes);
                }
            }
        }
        assertThat(found).isNotNull();
        return found;
    }
}
