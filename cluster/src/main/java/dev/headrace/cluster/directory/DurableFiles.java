package dev.headrace.cluster.directory;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;

/** File operations that, once they return, survive a power cut. */
public final class DurableFiles {
    /** Ends the name of a file that is still being written. One that a crash left behind means nothing. */
    public static final String UNFINISHED = ".tmp";

    private DurableFiles() {}

    /** After a crash the file has either its old content or the new. */
    public static void replace(Path file, byte[] content) throws IOException {
        replace(file, content, file.resolveSibling(file.getFileName() + UNFINISHED));
    }

    /** The same, by way of another unfinished file in the same directory. */
    public static void replace(Path file, byte[] content, Path unfinished) throws IOException {
        try (FileChannel channel = FileChannel.open(unfinished, CREATE, TRUNCATE_EXISTING, WRITE)) {
            ByteBuffer bytes = ByteBuffer.wrap(content);
            while (bytes.hasRemaining()) {
                channel.write(bytes);
            }
            channel.force(true);
        }
        Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
        sync(parentOf(file));
    }

    /** Creates the directory and any missing parents. */
    public static void createDirectories(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            createDirectories(parentOf(directory));
            Files.createDirectories(directory);
            sync(parentOf(directory));
        }
    }

    /** The same, but a new directory is for its owner alone, where the file system has such permissions. */
    static void createPrivateDirectory(Path directory) throws IOException {
        if (!Files.isDirectory(directory)
                && directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            createDirectories(parentOf(directory));
            Files.createDirectory(
                    directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            sync(parentOf(directory));
        }
        createDirectories(directory);
    }

    /** Syncs a file's content or a directory's entries. */
    public static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, READ)) {
            channel.force(true);
        }
    }

    private static Path parentOf(Path path) {
        return Objects.requireNonNull(path.toAbsolutePath().getParent());
    }
}
