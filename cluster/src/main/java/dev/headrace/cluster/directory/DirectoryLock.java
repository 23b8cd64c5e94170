package dev.headrace.cluster.directory;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.headrace.protocol.Text;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps other processes out of a data directory. The system releases it when the process ends, however it ends. */
final class DirectoryLock implements Closeable {
    static final String FILE_NAME = "lock";

    /** Closing any descriptor of a file drops all the process's locks on it, so a second taker must not open one. */
    private static final Set<Path> HELD_IN_THIS_PROCESS = ConcurrentHashMap.newKeySet();

    private final Path file;
    private final FileChannel channel;

    private DirectoryLock(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    /** A shared lock keeps out only writers, and works on a read-only file system. */
    static DirectoryLock take(Path directory, boolean shared) throws IOException {
        Path file = directory.toRealPath().resolve(FILE_NAME);
        if (!HELD_IN_THIS_PROCESS.add(file)) {
            throw inUse(directory);
        }
        FileChannel channel = null;
        try {
            channel = (shared && file.toFile().exists())
                    ? FileChannel.open(file, READ)
                    : FileChannel.open(file, CREATE, READ, WRITE);
            if (channel.tryLock(0, Long.MAX_VALUE, shared) == null) {
                throw inUse(directory);
            }
            return new DirectoryLock(file, channel);
        } catch (IOException | RuntimeException e) {
            if (channel != null) {
                channel.close();
            }
            HELD_IN_THIS_PROCESS.remove(file);
            throw e;
        }
    }

    private static IOException inUse(Path directory) {
        return new IOException("The data directory " + Text.quote(directory.toString())
                + " is locked: it is in use by another Headrace process. Stop that one, or choose another --data-dir");
    }

    @Override
    public synchronized void close() throws IOException {
        if (channel.isOpen()) {
            channel.close();
            HELD_IN_THIS_PROCESS.remove(file);
        }
    }
}
