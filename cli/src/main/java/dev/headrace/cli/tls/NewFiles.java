package dev.headrace.cli.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.protocol.Text;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Files for one directory, of which all are written or none. None takes the place of anything. */
final class NewFiles {
    private record Entry(Path path, String text, String permissions) {}

    private final Path directory;
    private final List<Entry> entries = new ArrayList<>();

    NewFiles(Path directory) {
        this.directory = directory;
    }

    void addPublic(Path path, String text) {
        entries.add(new Entry(path, text, "rw-r--r--"));
    }

    /** Only its owner can read it, from the moment it exists. */
    void addSecret(Path path, String text) {
        entries.add(new Entry(path, text, "rw-------"));
    }

    /** The remedy is for a file that is there already. */
    void write(String remedy) {
        for (Entry entry : entries) {
            if (Files.exists(entry.path(), LinkOption.NOFOLLOW_LINKS)) {
                throw Failure.of(Text.quote(entry.path().toString()) + " exists, so nothing was written. " + remedy);
            }
        }
        List<Path> made = new ArrayList<>();
        try {
            Files.createDirectories(directory);
            for (Entry entry : entries) {
                create(entry, made);
            }
            try (FileChannel names = FileChannel.open(directory)) {
                names.force(true);
            }
        } catch (IOException | UnsupportedOperationException e) {
            String left = made.stream().filter(path -> !path.toFile().delete()).count() == 0
                    ? ""
                    : " Delete what was written there.";
            throw Failure.of(
                    "Cannot write in " + Text.quote(directory.toString()) + ": " + reason(e) + ". Give another --dir."
                            + left,
                    e);
        }
    }

    private static void create(Entry entry, List<Path> made) throws IOException {
        var permissions = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(entry.permissions()));
        try (FileChannel file = FileChannel.open(entry.path(), Set.of(CREATE_NEW, WRITE), permissions)) {
            made.add(entry.path());
            Channels.newOutputStream(file).write(entry.text().getBytes(US_ASCII));
            file.force(true);
        }
    }

    private static String reason(Exception failure) {
        if (failure instanceof UnsupportedOperationException) {
            return "its file system cannot keep a file to its owner";
        }
        if (failure instanceof FileAlreadyExistsException inTheWay) {
            return "the file " + Text.quote(inTheWay.getFile()) + " is in the way";
        }
        return failure instanceof AccessDeniedException ? "permission denied" : String.valueOf(failure.getMessage());
    }
}
