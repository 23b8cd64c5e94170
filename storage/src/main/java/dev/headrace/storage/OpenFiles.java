package dev.headrace.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps recently used files open. Beyond the limit the least recently used are closed, but never one that is leased.
 * Any thread may use it, and no I/O happens under its lock.
 */
final class OpenFiles {
    private static final Logger LOG = LoggerFactory.getLogger(OpenFiles.class);
    private static final int IDLE_SWEEPS = 30;

    /** An open file, shared by all who lease it. Each closes it once, which never blocks. */
    final class Lease implements AutoCloseable {
        private final DiskFile file;
        private int holders;
        private int idleSweeps;

        private Lease(DiskFile file) {
            this.file = file;
        }

        DiskFile file() {
            return file;
        }

        @Override
        public void close() {
            synchronized (OpenFiles.this) {
                holders--;
            }
        }
    }

    private final Disk disk;
    private final int limit;
    private final Map<Path, Lease> open = new LinkedHashMap<>(16, 0.75f, true);
    private final List<Lease> forgotten = new ArrayList<>();
    private boolean closed;

    OpenFiles(Disk disk, int limit) {
        this.disk = disk;
        this.limit = limit;
    }

    synchronized @Nullable Lease leaseIfOpen(Path path) {
        Lease lease = open.get(path);
        if (lease != null) {
            lease.holders++;
            lease.idleSweeps = 0;
        }
        return lease;
    }

    Lease lease(Path path, Disk.Access access) throws IOException {
        Lease lease = leaseIfOpen(path);
        if (lease != null) {
            return lease;
        }
        var opened = new Lease(disk.open(path, access));
        var surplus = new ArrayList<Lease>();
        synchronized (this) {
            if (closed || open.putIfAbsent(path, opened) != null) {
                surplus.add(opened);
            }
            lease = leaseIfOpen(path);
            for (Iterator<Lease> eldest = open.values().iterator(); open.size() > limit && eldest.hasNext(); ) {
                Lease candidate = eldest.next();
                if (candidate.holders == 0) {
                    eldest.remove();
                    surplus.add(candidate);
                }
            }
        }
        closeAll(surplus);
        if (lease == null) {
            throw new IOException("The store is closed");
        }
        return lease;
    }

    /** Deletes a file. Whoever holds a lease reads on, and a later sweep closes it. */
    void delete(Path path) throws IOException {
        disk.deleteIfExists(path);
        Lease lease;
        synchronized (this) {
            lease = open.remove(path);
            if (lease == null) {
                return;
            }
            if (lease.holders > 0) {
                forgotten.add(lease);
                return;
            }
        }
        closeAll(List.of(lease));
    }

    /** Closes the files that were deleted, or have not been used for many sweeps. */
    void sweep() {
        var unused = new ArrayList<Lease>();
        synchronized (this) {
            forgotten.removeIf(lease -> lease.holders == 0 && unused.add(lease));
            open.values()
                    .removeIf(lease -> lease.holders == 0 && ++lease.idleSweeps > IDLE_SWEEPS && unused.add(lease));
        }
        closeAll(unused);
    }

    void close() {
        var all = new ArrayList<Lease>();
        synchronized (this) {
            closed = true;
            all.addAll(open.values());
            all.addAll(forgotten);
            open.clear();
            forgotten.clear();
        }
        closeAll(all);
    }

    private static void closeAll(List<Lease> leases) {
        for (Lease lease : leases) {
            try {
                lease.file.close();
            } catch (IOException e) {
                // Nothing counts as durable because it was closed; the next sync reports a lost write.
                LOG.warn("Could not close a file", e);
            }
        }
    }
}
