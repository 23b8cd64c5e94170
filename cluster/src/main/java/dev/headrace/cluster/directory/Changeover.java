package dev.headrace.cluster.directory;

import static dev.headrace.cluster.directory.DataDirectory.FOUNDING;
import static dev.headrace.cluster.directory.DataDirectory.IDENTITY;
import static dev.headrace.cluster.directory.DataDirectory.METADATA;
import static dev.headrace.cluster.directory.DataDirectory.TICKET;

import dev.headrace.cluster.forming.Founding;
import dev.headrace.cluster.forming.Ticket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves a data directory to a cluster that was recovered from its own, and leaves its records alone. The new files and
 * copies of the old ones are put together in a directory of their own. Giving that its final name commits;
 * from then on, whoever opens the data directory first finishes the work, any step of which may be repeated.
 */
public final class Changeover {
    /** Whatever has this name replaces the metadata, so it is none that an operator would give to notes or copies. */
    private static final String COMMITTED = "pending-changeover";

    private static final String ASIDE = "before-recovery-";
    private static final List<String> FILES = List.of(IDENTITY, FOUNDING, TICKET, CleanStop.FILE_NAME);

    private final DataDirectory directory;
    private final Path stage;
    private final String asideName;

    private Changeover(DataDirectory directory) throws IOException {
        this.directory = directory;
        stage = scratch(directory.root());
        asideName = ASIDE + (changeoversIn(directory.root()) + 1);
    }

    /** Nothing that this writes has any effect before {@link #commit}. */
    public static Changeover begin(DataDirectory directory) throws IOException {
        var changeover = new Changeover(directory);
        discard(changeover.stage);
        DurableFiles.createPrivateDirectory(changeover.metadata());
        DurableFiles.createPrivateDirectory(changeover.aside().resolve(METADATA));
        copy(directory.metadata(), changeover.aside().resolve(METADATA));
        for (String name : FILES) {
            if (Files.exists(directory.root().resolve(name))) {
                copy(directory.root().resolve(name), changeover.aside().resolve(name));
            }
        }
        return changeover;
    }

    /** Becomes the directory's metadata. It starts empty. */
    public Path metadata() {
        return stage.resolve(METADATA);
    }

    /** Becomes {@link #lastAside}. */
    public Path aside() {
        return stage.resolve(asideName);
    }

    /** Where the latest changeover has put the old files. */
    public static Path lastAside(DataDirectory directory) throws IOException {
        return directory.root().resolve(ASIDE + changeoversIn(directory.root()));
    }

    /** The operator may have deleted what earlier ones set aside. */
    private static int changeoversIn(Path root) throws IOException {
        return list(root).stream()
                .map(entry -> String.valueOf(entry.getFileName()))
                .filter(name -> name.matches(ASIDE + "[0-9]{1,9}"))
                .mapToInt(name -> Integer.parseInt(name.substring(ASIDE.length())))
                .max()
                .orElse(0);
    }

    /** The directory must then be closed. A node that has a ticket gets its metadata from the others. */
    public void commit(Founding founding, @Nullable Ticket ticket) throws IOException {
        Identity old = directory.identity();
        var membership = ticket != null
                ? null
                : new Identity.Membership(
                        founding.clusterId(),
                        founding.command().founders().get(0).id());
        DurableFiles.replace(
                stage.resolve(IDENTITY), new Identity(old.directoryId(), old.formattedAtMs(), membership).encode());
        DurableFiles.replace(stage.resolve(FOUNDING), founding.encode());
        if (ticket != null) {
            DurableFiles.replace(stage.resolve(TICKET), ticket.encode());
        }
        rename(stage, directory.root().resolve(COMMITTED));
        finish(directory.root());
    }

    static boolean isUnfinished(Path root) {
        return Files.exists(root.resolve(COMMITTED));
    }

    /** The caller holds the directory's lock. */
    static void finish(Path root) throws IOException {
        Path committed = root.resolve(COMMITTED);
        if (Files.exists(committed)) {
            // Copied, not renamed: the metadata may be on a file system of its own.
            RemovalMark.empty(root.resolve(METADATA));
            for (Path entry : list(committed)) {
                String name = String.valueOf(entry.getFileName());
                if (name.startsWith(ASIDE)) {
                    rename(entry, root.resolve(name));
                } else {
                    copy(entry, root.resolve(name));
                }
            }
            for (String name : FILES) {
                if (Files.notExists(committed.resolve(name))) {
                    Files.deleteIfExists(root.resolve(name));
                }
            }
            DurableFiles.sync(root);
            rename(committed, scratch(root));
        }
        discard(scratch(root));
    }

    private static Path scratch(Path root) {
        return root.resolve(COMMITTED + DurableFiles.UNFINISHED);
    }

    private static void discard(Path scratch) throws IOException {
        RemovalMark.empty(scratch);
        Files.deleteIfExists(scratch);
    }

    private static void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        DurableFiles.sync(to.resolve(".."));
    }

    private static void copy(Path from, Path to) throws IOException {
        if (!Files.isDirectory(from)) {
            DurableFiles.replace(to, Files.readAllBytes(from));
            return;
        }
        DurableFiles.createDirectories(to);
        for (Path entry : list(from)) {
            copy(entry, to.resolve(String.valueOf(entry.getFileName())));
        }
    }

    private static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(entry -> !entry.endsWith("lost+found")).toList();
        }
    }
}
