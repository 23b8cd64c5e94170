package dev.headrace.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The real file system. Interrupting a thread in here closes the file for every thread, so nothing may. */
final class LocalDisk implements Disk {
    private static final Logger LOG = LoggerFactory.getLogger(LocalDisk.class);

    /** The JDK copies a heap buffer to a direct one of the same size, which it then keeps for the thread. */
    private static final int MAX_HEAP_TRANSFER_BYTES = 256 * 1024;

    @Override
    public DiskFile open(Path file, Access access) throws IOException {
        return new LocalFile(
                switch (access) {
                    case READ -> FileChannel.open(file, StandardOpenOption.READ);
                    case WRITE -> FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE);
                    case CREATE ->
                        FileChannel.open(
                                file, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.CREATE);
                    case DIRECT -> openDirect(file);
                });
    }

    private static FileChannel openDirect(Path file) throws IOException {
        try {
            if (BLOCK_BYTES % Files.getFileStore(file).getBlockSize() == 0) {
                // By name, because a runtime may be built without the jdk.unsupported module.
                var direct = (OpenOption) Class.forName("com.sun.nio.file.ExtendedOpenOption")
                        .getField("DIRECT")
                        .get(null);
                return FileChannel.open(file, StandardOpenOption.WRITE, direct);
            }
        } catch (IOException | UnsupportedOperationException | ReflectiveOperationException e) {
            LOG.info("Writing {} through the page cache, as direct I/O is not available: {}", file, e.toString());
        }
        return FileChannel.open(file, StandardOpenOption.WRITE);
    }

    @Override
    public boolean exists(Path path) throws IOException {
        // Files.exists would also answer no when it cannot tell.
        try {
            Files.size(path);
            return true;
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    @Override
    public long size(Path file) throws IOException {
        return Files.size(file);
    }

    @Override
    public List<String> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
        }
    }

    @Override
    public void createDirectory(Path directory) throws IOException {
        Files.createDirectory(directory);
    }

    @Override
    public void rename(Path source, Path target) throws IOException {
        Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void deleteIfExists(Path file) throws IOException {
        Files.deleteIfExists(file);
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        try (FileChannel channel = FileChannel.open(directory, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }

    @Override
    public long totalBytes(Path directory) {
        return directory.toFile().getTotalSpace();
    }

    @Override
    public long usableBytes(Path directory) {
        return directory.toFile().getUsableSpace();
    }

    private record LocalFile(FileChannel channel) implements DiskFile {
        @Override
        public void read(ByteBuffer target, long position) throws IOException {
            for (long at = position; target.hasRemaining(); ) {
                int count = channel.read(nextTransfer(target), at);
                if (count < 0) {
                    return;
                }
                target.position(target.position() + count);
                at += count;
            }
        }

        @Override
        public void write(long position, ByteBuffer... sources) throws IOException {
            if (sources.length > 1 && canGather(sources)) {
                gather(position, sources);
                return;
            }
            long at = position;
            for (ByteBuffer source : sources) {
                while (source.hasRemaining()) {
                    int count = channel.write(nextTransfer(source), at);
                    source.position(source.position() + count);
                    at += count;
                }
            }
        }

        /** Java has no gathering write that takes a position. */
        private synchronized void gather(long position, ByteBuffer[] sources) throws IOException {
            channel.position(position);
            for (int first = 0; first < sources.length; ) {
                if (sources[first].hasRemaining()) {
                    channel.write(sources, first, sources.length - first);
                } else {
                    first++;
                }
            }
        }

        private static boolean canGather(ByteBuffer[] sources) {
            long heapBytes = 0;
            for (ByteBuffer source : sources) {
                heapBytes += source.isDirect() ? 0 : source.remaining();
            }
            return heapBytes <= MAX_HEAP_TRANSFER_BYTES;
        }

        private static ByteBuffer nextTransfer(ByteBuffer buffer) {
            int limit = buffer.isDirect() ? Integer.MAX_VALUE : MAX_HEAP_TRANSFER_BYTES;
            return buffer.slice(buffer.position(), Math.min(limit, buffer.remaining()));
        }

        @Override
        public long size() throws IOException {
            return channel.size();
        }

        @Override
        public void truncate(long sizeBytes) throws IOException {
            channel.truncate(sizeBytes);
        }

        @Override
        public void sync() throws IOException {
            channel.force(false);
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
