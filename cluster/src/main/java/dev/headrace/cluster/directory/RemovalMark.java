package dev.headrace.cluster.directory;

import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.forming.Removal;
import dev.headrace.protocol.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The file {@code removed}. While it names the directory's id, everything else that Headrace keeps there is to be
 * deleted. Once the directory has a new id it only shows the way back into the cluster, and goes when that is found.
 */
final class RemovalMark {
    private final Path file;

    RemovalMark(Path root) {
        file = root.resolve("removed");
    }

    @Nullable
    Removal read() throws IOException {
        try {
            return Files.exists(file) ? Removal.decode(Files.readAllBytes(file)) : null;
        } catch (FormatException e) {
            throw e.in(Text.quote(file.toString()));
        }
    }

    void write(Removal removal) throws IOException {
        DurableFiles.replace(file, removal.encode());
    }

    void delete() throws IOException {
        Files.deleteIfExists(file);
    }

    /** Deletes what a directory holds. The directory itself stays, as it may be a mount point or a link. */
    static void empty(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return;
        }
        Path real = directory.toRealPath();
        List<Path> entries;
        try (Stream<Path> listed = Files.list(real)) {
            entries = listed.filter(entry -> !entry.endsWith("lost+found")).toList();
        }
        for (Path entry : entries) {
            try (Stream<Path> tree = Files.walk(entry)) {
                for (Path each : tree.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(each);
                }
            }
        }
        DurableFiles.sync(real);
    }
}
