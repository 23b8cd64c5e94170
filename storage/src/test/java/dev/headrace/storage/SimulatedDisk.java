package dev.headrace.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A disk in memory that promises no more than POSIX does. When the power goes, unsynced writes are dropped, torn at
 * sectors and reordered, and so are changes to directories that were not synced. One seed gives one history.
 *
 * <p>After {@link #kill} or {@link #cutPower} every operation fails until {@link #restart}. Run the old store's
 * remaining tasks before that, so that it lets go of its buffers and cannot touch the disk again.
 */
public final class SimulatedDisk implements Disk {
    /** A file if it has contents, otherwise a directory. */
    private static final class Node {
        final SimulatedContents contents;
        final Map<String, Node> entries = new TreeMap<>();
        final Map<String, Node> durableEntries = new TreeMap<>();
        final List<Consumer<Map<String, Node>>> unsynced = new ArrayList<>();

        Node(SimulatedContents contents) {
            this.contents = contents;
        }

        void change(Consumer<Map<String, Node>> change) {
            change.accept(entries);
            unsynced.add(change);
        }

        long usedBytes() {
            return contents != null
                    ? contents.size()
                    : entries.values().stream().mapToLong(Node::usedBytes).sum();
        }
    }

    private static final double[] SURVIVAL_CHANCES = {0, 0, 0.5, 0.9, 0.99, 1};

    private final Random random;
    private final Node root = new Node(null);

    private long capacityBytes = 1L << 40;
    private long foreignBytes;
    private boolean limited;
    private boolean down;
    private int boots;
    private long changes;
    private long reads;
    private long syncs;
    private int openFiles;
    private long killAtChange = Long.MAX_VALUE;
    private Predicate<Path> failingSync = path -> false;
    private Predicate<Path> failingWrite = path -> false;

    public SimulatedDisk(long seed) {
        this.random = new Random(seed);
    }

    /** Ends the process. What it wrote stays in the page cache. */
    public synchronized void kill() {
        down = true;
    }

    /** Ends the process in place of its nth change to the disk from now. Follow with {@link #cutPower} at will. */
    public synchronized void killAtChange(long n) {
        killAtChange = changes + n;
    }

    /** Leaves some random part of what was not synced. */
    public synchronized void cutPower() {
        losePower(root, () -> SURVIVAL_CHANCES[random.nextInt(SURVIVAL_CHANCES.length)]);
    }

    /** Leaves only what was synced. */
    public synchronized void cutPowerLosingEverythingUnsynced() {
        losePower(root, () -> 0.0);
    }

    private void losePower(Node node, Supplier<Double> survival) {
        down = true;
        double chance = survival.get();
        if (node.contents != null) {
            node.contents.losePower(random, chance);
            return;
        }
        node.unsynced.stream()
                .filter(change -> random.nextDouble() < chance)
                .forEach(change -> change.accept(node.durableEntries));
        node.unsynced.clear();
        node.entries.clear();
        node.entries.putAll(node.durableEntries);
        node.entries.values().forEach(child -> losePower(child, survival));
    }

    /** Starts a new process, with no open files and no faults waiting. */
    public synchronized void restart() {
        down = false;
        boots++;
        openFiles = 0;
        killAtChange = Long.MAX_VALUE;
        failingSync = path -> false;
        failingWrite = path -> false;
    }

    public synchronized boolean isDown() {
        return down;
    }

    /** Fails the next sync of a matching path. Later ones succeed, but what this one should have written is lost. */
    public synchronized void failNextSync(Predicate<Path> path) {
        failingSync = path;
    }

    /** Fails the next write to a matching path, after half of it. */
    public synchronized void failNextWrite(Predicate<Path> path) {
        failingWrite = path;
    }

    public synchronized void setCapacity(long bytes) {
        capacityBytes = bytes;
        limited = true;
    }

    /** Has some other program take or give back space, so that this much is free. */
    public synchronized void leaveFree(long bytes) {
        foreignBytes = capacityBytes - root.usedBytes() - bytes;
        limited = true;
    }

    public synchronized void flipBit(Path file, long position, int bit) throws IOException {
        find(file).contents.flipBit(Math.toIntExact(position), bit);
    }

    public synchronized long lastWritePosition(Path file) throws IOException {
        return find(file).contents.lastWritePosition();
    }

    /** How many operations have changed or synced anything. */
    public synchronized long changes() {
        return changes;
    }

    /** How many operations have only looked. */
    public synchronized long reads() {
        return reads;
    }

    public synchronized long syncs() {
        return syncs;
    }

    public synchronized int openFiles() {
        return openFiles;
    }

    public synchronized byte[] readAll(Path file) throws IOException {
        SimulatedContents contents = find(file).contents;
        ByteBuffer bytes = ByteBuffer.allocate(contents.size());
        contents.read(bytes, 0);
        return bytes.array();
    }

    @Override
    public synchronized DiskFile open(Path file, Access access) throws IOException {
        if (access == Access.CREATE && !exists(file)) {
            link(file, new Node(new SimulatedContents()));
        }
        look();
        var opened = new OpenFile(file, find(file).contents, access);
        openFiles++;
        return opened;
    }

    @Override
    public synchronized boolean exists(Path path) throws IOException {
        look();
        return findOrNull(path) != null;
    }

    @Override
    public synchronized long size(Path file) throws IOException {
        look();
        return find(file).contents.size();
    }

    @Override
    public synchronized List<String> list(Path directory) throws IOException {
        look();
        return List.copyOf(find(directory).entries.keySet());
    }

    @Override
    public synchronized void createDirectory(Path directory) throws IOException {
        if (exists(directory)) {
            throw new IOException(directory + " exists");
        }
        link(directory, new Node(null));
    }

    private void link(Path path, Node node) throws IOException {
        change();
        find(path.getParent()).change(entries -> entries.put(name(path), node));
    }

    @Override
    public synchronized void rename(Path source, Path target) throws IOException {
        change();
        Node node = find(source);
        find(source.getParent()).change(entries -> {
            entries.remove(name(source));
            entries.put(name(target), node);
        });
    }

    @Override
    public synchronized void deleteIfExists(Path file) throws IOException {
        change();
        find(file.getParent()).change(entries -> entries.remove(name(file)));
    }

    @Override
    public synchronized void syncDirectory(Path directory) throws IOException {
        Node node = find(directory);
        sync(directory, () -> {});
        node.unsynced.forEach(change -> change.accept(node.durableEntries));
        node.unsynced.clear();
    }

    @Override
    public synchronized long totalBytes(Path directory) {
        return capacityBytes;
    }

    @Override
    public synchronized long usableBytes(Path directory) {
        return capacityBytes - foreignBytes - root.usedBytes();
    }

    private void sync(Path path, Runnable onFailure) throws IOException {
        change();
        syncs++;
        if (failingSync.test(path)) {
            failingSync = any -> false;
            onFailure.run();
            throw new IOException("Input/output error");
        }
    }

    private void look() throws IOException {
        requireUp();
        reads++;
    }

    private void change() throws IOException {
        requireUp();
        down = ++changes >= killAtChange;
        requireUp();
    }

    private void requireUp() throws IOException {
        if (down) {
            throw new IOException("The simulated machine is down");
        }
    }

    private Node find(Path path) throws NoSuchFileException {
        Node node = findOrNull(path);
        if (node == null) {
            throw new NoSuchFileException(path.toString());
        }
        return node;
    }

    private Node findOrNull(Path path) {
        Node node = root;
        for (int i = 0; node != null && i < path.getNameCount(); i++) {
            node = node.entries.get(path.getName(i).toString());
        }
        return node;
    }

    private static String name(Path path) {
        return path.getFileName().toString();
    }

    private final class OpenFile implements DiskFile {
        private final Path path;
        private final SimulatedContents contents;
        private final Access access;
        private final int boot = boots;
        private boolean closed;

        OpenFile(Path path, SimulatedContents contents, Access access) {
            this.path = path;
            this.contents = contents;
            this.access = access;
        }

        @Override
        public void read(ByteBuffer target, long position) throws IOException {
            synchronized (SimulatedDisk.this) {
                requireOpen();
                look();
                contents.read(target, position);
            }
        }

        @Override
        public void write(long position, ByteBuffer... sources) throws IOException {
            ByteBuffer data = ByteBuffer.allocate(
                    Arrays.stream(sources).mapToInt(ByteBuffer::remaining).sum());
            Arrays.stream(sources).forEach(data::put);
            if (access == Access.READ || (access == Access.DIRECT && (position | data.capacity()) % BLOCK_BYTES != 0)) {
                throw new AssertionError(access + " forbids a write of " + data.capacity() + " bytes at " + position);
            }
            synchronized (SimulatedDisk.this) {
                requireOpen();
                change();
                if (limited && position + data.capacity() - contents.size() > usableBytes(path)) {
                    throw new IOException("No space left on device");
                }
                if (failingWrite.test(path)) {
                    failingWrite = any -> false;
                    contents.write(position, Arrays.copyOf(data.array(), data.capacity() / 2));
                    throw new IOException("Input/output error");
                }
                contents.write(position, data.array());
            }
        }

        @Override
        public long size() throws IOException {
            synchronized (SimulatedDisk.this) {
                requireOpen();
                return contents.size();
            }
        }

        @Override
        public void truncate(long sizeBytes) throws IOException {
            synchronized (SimulatedDisk.this) {
                requireOpen();
                change();
                contents.truncate(sizeBytes);
            }
        }

        @Override
        public void sync() throws IOException {
            synchronized (SimulatedDisk.this) {
                requireOpen();
                SimulatedDisk.this.sync(path, contents::failSync);
                contents.sync();
            }
        }

        @Override
        public FileChannel channel() {
            return null;
        }

        @Override
        public void close() {
            synchronized (SimulatedDisk.this) {
                if (!closed && boot == boots) {
                    openFiles--;
                }
                closed = true;
            }
        }

        private void requireOpen() throws IOException {
            if (closed || boot != boots) {
                throw new ClosedChannelException();
            }
        }
    }
}
