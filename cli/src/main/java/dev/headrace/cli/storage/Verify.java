package dev.headrace.cli.storage;

import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.raft.StoredMetadata;
import dev.headrace.storage.Disk;
import dev.headrace.storage.Finding;
import dev.headrace.storage.StoreInspector;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
        name = "verify",
        description = {
            "Check every checksum in the metadata, the journal, the segments and the indexes.",
            "It exits 1 on damage. What the next start mends without loss is listed, and is not damage."
        },
        footerHeading = "%nExample:%n",
        footer = "  headrace storage verify --data-dir /var/lib/headrace")
final class Verify extends OfflineCommand {
    record Verified(boolean damaged, int logs, long segments, long batches, long sizeBytes, List<Problem> findings) {}

    record Problem(
            String kind,
            @Nullable String topic,
            String file,
            long position,
            @Nullable Long offset,
            String problem) {}

    Verify(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(DataDirectory directory) throws IOException {
        var findings = new ArrayList<Finding>();
        ClusterImage image = checkMetadata(directory, findings);
        StoreInspector.Report report = StoreInspector.verify(Disk.local(), directory.records());
        findings.addAll(report.findings());
        long damaged = findings.stream()
                .filter(finding -> finding.kind() == Finding.Kind.CORRUPTION)
                .count();
        try {
            print(report, findings, image, damaged > 0);
        } catch (Terminal.ReaderGone e) {
            // The exit code is the verdict, whether or not anyone reads the details.
            if (damaged == 0) {
                throw e;
            }
        }
        if (damaged > 0) {
            throw Failure.of("Found damage in " + Count.of(damaged, "place")
                    + ". Nothing was changed. See \"Damage\" in docs/operations.md.");
        }
    }

    private static ClusterImage checkMetadata(DataDirectory directory, List<Finding> findings) throws IOException {
        try {
            StoredMetadata metadata = StoredMetadata.read(directory);
            StoredMetadata.TornTail tail = metadata.tornTail();
            if (tail != null) {
                findings.add(new Finding(
                        Finding.Kind.TORN_TAIL,
                        tail.file(),
                        tail.position(),
                        Finding.NO_OFFSET,
                        "an entry that was never applied is incomplete, and the next start drops it"));
            }
            return metadata.image();
        } catch (AccessDeniedException e) {
            throw e;
        } catch (IOException e) {
            findings.add(new Finding(
                    Finding.Kind.CORRUPTION,
                    directory.metadata(),
                    0,
                    Finding.NO_OFFSET,
                    String.valueOf(e.getMessage())));
            return ClusterImage.EMPTY;
        }
    }

    private void print(StoreInspector.Report report, List<Finding> findings, ClusterImage image, boolean damaged) {
        if (json) {
            List<Problem> problems = findings.stream()
                    .map(f -> new Problem(
                            kind(f),
                            topicOf(f, image),
                            f.file().toString(),
                            f.position(),
                            f.offset() == Finding.NO_OFFSET ? null : f.offset(),
                            f.problem()))
                    .toList();
            Json.print(
                    terminal,
                    new Verified(
                            damaged, report.logs(), report.segments(), report.batches(), report.sizeBytes(), problems));
            return;
        }
        for (Finding finding : findings) {
            String topic = topicOf(finding, image);
            terminal.println(kind(finding) + (topic == null ? "" : " in topic " + topic) + ": " + finding.describe());
        }
        terminal.println("Checked the metadata and " + Count.of(report.logs(), "log") + " ("
                + Count.of(report.segments(), "segment") + ", " + Count.of(report.sizeBytes(), "byte") + "): "
                + (damaged ? "damaged." : "no damage."));
    }

    private static String kind(Finding finding) {
        return finding.kind().name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Files are named by topic id, which tells a person nothing. */
    private static @Nullable String topicOf(Finding finding, ClusterImage image) {
        String text = finding.describe();
        return image.topics().stream()
                .filter(topic -> text.contains(topic.id().toString()))
                .map(Topic::name)
                .findFirst()
                .orElse(null);
    }
}
