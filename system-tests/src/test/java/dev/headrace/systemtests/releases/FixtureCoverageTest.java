package dev.headrace.systemtests.releases;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.Command;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.command.Audited;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.format.CommandFormat;
import dev.headrace.cluster.raft.ReplayedCommands;
import dev.headrace.cluster.raft.StoredMetadata;
import dev.headrace.coordinator.GroupKinds;
import dev.headrace.coordinator.records.GroupRecordCodec;
import dev.headrace.coordinator.runtime.RecordCodec;
import dev.headrace.protocol.PartitionId;
import dev.headrace.storage.Disk;
import dev.headrace.storage.StoreInspector;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The newest release's data directory has every kind of command and coordinator record, or a reason not to. */
class FixtureCoverageTest {
    private static final String NEWEST = "0.1.0";
    private static final String REMEDY =
            "Have FixtureWriter store each new kind, and check it in the release's test; see"
                    + " \"Data of earlier releases\" in docs/storage.md. Or list it in this class, with the reason";

    /** {@code FormatTest} holds the bytes of all these. */
    private static final List<String> COMMANDS_LEFT_OUT = List.of(
            // They happen once, before the snapshot. The file "founding" has the first.
            "FormCluster",
            "RequireLogins",
            // They need a disk that fails, stalls or fills.
            "DrainForDiskErrors",
            "HandOver",
            "RecordSpace",
            "ReportDamage",
            // They depend on the moment: a removal under way, a node wrongly taken for dead, a drained node that still
            // leads.
            "CancelRemoval",
            "MarkReturned",
            "VacateLeaderships");

    @TempDir
    static Path root;

    @BeforeAll
    static void unpack() throws IOException {
        Archive.of(NEWEST).unpack(root);
    }

    @Test
    void itsRaftLogHasEveryKindOfCommand() throws Exception {
        Set<Class<?>> missing = keysOf(CommandFormat.class, "BY_TYPE", null);
        try (var directory = DataDirectory.openReadOnly(root.resolve("data"))) {
            for (Command<?> command : ReplayedCommands.of(directory)) {
                missing.remove(command.getClass());
                if (command instanceof Audited<?> audited) {
                    missing.remove(audited.command().getClass());
                }
            }
        }

        assertThat(missing).map(Class::getSimpleName).as(REMEDY).isSubsetOf(COMMANDS_LEFT_OUT);
    }

    @Test
    void itsOffsetsTopicHasEveryKindOfRecord() throws Exception {
        assertThat(kindsIn("__consumer_offsets", GroupKinds.CODEC))
                .as(REMEDY)
                .containsAll(keysOf(GroupRecordCodec.class, "byClass", GroupKinds.CODEC));
    }

    @Test
    void itsTransactionTopicHasEveryKindOfRecord() throws Exception {
        String prefix = "dev.headrace.coordinator.transaction.";
        var codec = Class.forName(prefix + "TransactionCodec").getDeclaredConstructor();
        codec.setAccessible(true);

        assertThat(kindsIn("__transaction_state", (RecordCodec<?>) codec.newInstance()))
                .as(REMEDY)
                .contains(Class.forName(prefix + "TransactionRecord").getPermittedSubclasses());
    }

    @Test
    void itHasEveryKindOfIndexAndARecordThatOnlyTheJournalHolds() throws IOException {
        Path records = root.resolve("data/records");
        try (Stream<Path> listed = Files.list(records.resolve("segments"))) {
            List<Path> files = listed.toList();
            assertThat(files)
                    .map(file -> file.toString().replaceAll(".*\\.", ""))
                    .contains("log", "index", "tags", "aborted");
            assertThat(files)
                    .allSatisfy(file -> assertThat(file).content(ISO_8859_1).doesNotContain("only in the journal"));
        }
        assertThat(records.resolve("journal")).content(ISO_8859_1).contains("only in the journal");
    }

    private static Set<Class<?>> kindsIn(String name, RecordCodec<?> codec) throws IOException {
        var kinds = new HashSet<Class<?>>();
        try (var directory = DataDirectory.openReadOnly(root.resolve("data"));
                var store = StoreInspector.open(Disk.local(), directory.records())) {
            Topic topic = Objects.requireNonNull(
                    StoredMetadata.read(directory).image().topic(name));
            for (int i = 0; i < topic.partitions().size(); i++) {
                store.dump(new PartitionId(topic.id(), i), 0, (batch, file, position) -> {
                    if (!batch.isControlBatch()) {
                        batch.forEach(record -> kinds.add(
                                codec.decode(record.key(), record.value()).getClass()));
                    }
                    return true;
                });
            }
        }
        return kinds;
    }

    /** The classes in one of the product's own tables of forms, which a new kind cannot be stored without. */
    private static Set<Class<?>> keysOf(Class<?> type, String table, @Nullable Object owner) throws Exception {
        Field field = type.getDeclaredField(table);
        field.setAccessible(true);
        var keys = new HashSet<Class<?>>();
        ((Map<?, ?>) field.get(owner)).keySet().forEach(key -> keys.add((Class<?>) key));
        return keys;
    }
}
