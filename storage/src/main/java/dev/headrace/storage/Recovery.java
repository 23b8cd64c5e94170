package dev.headrace.storage;

import static java.util.Objects.requireNonNull;

import dev.headrace.protocol.PartitionId;
import java.io.Closeable;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a store back after any kind of stop. It first only reads, so a store that is refused stays untouched, and
 * inspection sees exactly what a start would. Then it makes what it found durable under a new checkpoint; until that
 * is in place the old one and the journal stay valid, so a crash on the way loses nothing.
 */
final class Recovery implements Closeable {
    static final String RESTORE = "restore the data directory from a backup";

    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    private final Disk disk;
    private final Layout layout;
    private final Map<PartitionId, LogRecovery> logs = new LinkedHashMap<>();
    private final Map<String, Layout.Name> files = new LinkedHashMap<>();
    private final Set<Finding> findings = new LinkedHashSet<>();

    private @Nullable DiskFile journal;
    private boolean journalHeaderIntact;
    private boolean clean;
    private long nextSegmentId;

    Recovery(Disk disk, Layout layout) {
        this.disk = disk;
        this.layout = layout;
    }

    Disk disk() {
        return disk;
    }

    Layout layout() {
        return layout;
    }

    ByteSource journal() {
        return (target, position) -> requireNonNull(journal).read(target, position);
    }

    void report(Finding finding) {
        findings.add(finding);
    }

    List<Finding> findings() {
        return List.copyOf(findings);
    }

    /** The logs that hold, or have held, anything. */
    List<LogRecovery> logs() {
        return logs.values().stream()
                .filter(log -> log.state().writtenOffset > 0 || log.state().damage != null)
                .toList();
    }

    boolean wasClosedCleanly() {
        return clean;
    }

    long nextSegmentId() {
        return nextSegmentId;
    }

    /** The checkpoint is the first file of a store, so any other file proves that there was one. */
    void formatIfNew() throws IOException {
        if (!disk.exists(layout.checkpoint()) && !disk.exists(layout.journal()) && !disk.exists(layout.segments())) {
            createDirectories(layout.directory().toAbsolutePath());
            new Checkpoint(new Checkpoint.JournalStart(0, 1, 0), 1, true, List.of()).write(disk, layout);
        }
    }

    /** Syncs the whole path, since an earlier start may have created any part of it and got no further. */
    private void createDirectories(Path directory) throws IOException {
        Path parent = directory.getParent();
        if (parent == null) {
            return;
        }
        createDirectories(parent);
        boolean existed = disk.exists(directory);
        if (!existed) {
            disk.createDirectory(directory);
        }
        try {
            disk.syncDirectory(parent);
        } catch (IOException e) {
            // Above the data there may be directories that are unreadable, or on a file system that cannot sync.
            if (!existed) {
                throw e;
            }
            LOG.debug("Could not sync {}", parent, e);
        }
    }

    /** Works out what the store holds, without changing anything. */
    void examine(long nowMs) throws IOException {
        if (!disk.exists(layout.checkpoint())) {
            throw new StoreRefusedException(layout.checkpoint(), 0, "is missing", RESTORE);
        }
        Checkpoint checkpoint = Checkpoint.read(disk, layout, this::report);
        clean = checkpoint.clean();
        nextSegmentId = checkpoint.nextSegmentId();
        for (byte[] encoded : checkpoint.logs()) {
            LogState state = decode(encoded);
            logs.put(state.id, new LogRecovery(this, state));
        }
        for (JournalScan.Found found : readJournal(checkpoint)) {
            log(found.entry().log()).offer(found, checkpoint.nextSegmentId());
            nextSegmentId = Math.max(nextSegmentId, found.entry().segmentId() + 1);
        }
        for (String fileName : disk.exists(layout.segments()) ? disk.list(layout.segments()) : List.<String>of()) {
            Layout.Name name = Layout.parse(fileName);
            if (name != null) {
                files.put(fileName, name);
                nextSegmentId = Math.max(nextSegmentId, name.segmentId() + 1);
                if (!name.isIndex() && name.segmentId() >= checkpoint.nextSegmentId()) {
                    log(name.log()).addNewSegment(name.segmentId());
                }
            }
        }
        for (LogRecovery log : logs.values()) {
            log.examine(nowMs);
        }
    }

    private LogState decode(byte[] encoded) throws StoreRefusedException {
        try {
            return LogState.decode(ByteBuffer.wrap(encoded), layout);
        } catch (IllegalArgumentException | BufferUnderflowException e) {
            var refusal = new StoreRefusedException(layout.checkpoint(), 0, "describes an impossible log", RESTORE);
            refusal.initCause(e);
            throw refusal;
        }
    }

    private LogRecovery log(PartitionId id) {
        return logs.computeIfAbsent(id, key -> new LogRecovery(this, new LogState(id)));
    }

    private List<JournalScan.Found> readJournal(Checkpoint checkpoint) throws IOException {
        Path path = layout.journal();
        if (!disk.exists(path)) {
            if (clean) {
                return List.of();
            }
            throw new StoreRefusedException(path, 0, "is missing, and may hold acknowledged records", RESTORE);
        }
        journal = disk.open(path, Disk.Access.READ);
        ByteBuffer header = FileFormat.read(journal, 0, Disk.BLOCK_BYTES);
        FileFormat.JOURNAL.refuseIfNewer(header, path);
        journalHeaderIntact = header.equals(JournalWrite.fileHeader());
        if (!journalHeaderIntact) {
            report(new Finding(Finding.Kind.REPAIRABLE, path, 0, Finding.NO_OFFSET, "the header is damaged"));
        }
        return clean ? List.of() : JournalScan.read(journal, path, checkpoint.journal(), this::report);
    }

    /** Makes what was examined durable. The checkpoint's logs are in the order of {@link #logs}. */
    Checkpoint commit(long nonce, long journalCapacityBytes) throws IOException {
        if (!disk.exists(layout.segments())) {
            disk.createDirectory(layout.segments());
        }
        long journalBytes = Math.min(journalCapacityBytes, prepareJournal());
        disk.syncDirectory(layout.directory());
        syncLogs();
        List<byte[]> encoded = logs().stream()
                .map(log -> log.state().encode(log.state().histories.encode()))
                .toList();
        var checkpoint =
                new Checkpoint(new Checkpoint.JournalStart(nonce, 1, journalBytes), nextSegmentId, false, encoded);
        checkpoint.write(disk, layout);
        try (DiskFile file = disk.open(layout.journal(), Disk.Access.WRITE)) {
            file.truncate(journalBytes);
        }
        deleteUnlistedFiles();
        return checkpoint;
    }

    /** Returns the size of its whole blocks, which is durable. */
    private long prepareJournal() throws IOException {
        try (DiskFile file = disk.open(layout.journal(), Disk.Access.CREATE)) {
            if (!journalHeaderIntact) {
                file.write(0, JournalWrite.fileHeader());
            }
            file.sync();
            return file.size() / Disk.BLOCK_BYTES * Disk.BLOCK_BYTES;
        }
    }

    private void syncLogs() throws IOException {
        for (LogRecovery log : logs()) {
            log.repair();
        }
        var openFiles = new OpenFiles(disk, 2);
        try {
            var segmentFiles = new SegmentFiles(layout, openFiles, nextSegmentId);
            for (LogRecovery log : logs()) {
                log.sync(segmentFiles);
            }
        } finally {
            openFiles.close();
        }
        disk.syncDirectory(layout.segments());
    }

    private void deleteUnlistedFiles() throws IOException {
        var listed = new HashSet<Long>();
        logs.values().forEach(log -> log.state().segments.forEach(segment -> listed.add(segment.id())));
        for (Map.Entry<String, Layout.Name> file : files.entrySet()) {
            LogRecovery owner = logs.get(file.getValue().log());
            if (!listed.contains(file.getValue().segmentId()) && (owner == null || owner.state().damage == null)) {
                disk.deleteIfExists(layout.segments().resolve(file.getKey()));
            }
        }
    }

    @Override
    public void close() throws IOException {
        if (journal != null) {
            journal.close();
        }
    }
}
