package dev.headrace.cluster.directory;

import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.forming.Formation;
import dev.headrace.cluster.forming.Founding;
import dev.headrace.cluster.forming.Removal;
import dev.headrace.cluster.forming.Ticket;
import dev.headrace.protocol.Text;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node's data directory, locked for as long as this is open. It holds {@code identity}, {@code lock}, {@code
 * founding}, {@code clean-stop}, {@code metadata/} for the Raft log and {@code records/} for the partitions' logs; also
 * {@code ticket} if the node joined its cluster, and {@code removed} after it was removed, and what a {@link Changeover}
 * has set aside. Every exception from here has
 * a message of one line with the cause and the remedy, and a directory that is refused is left as it was.
 */
public final class DataDirectory implements Closeable, Formation.Store {
    static final String IDENTITY = "identity";
    static final String FOUNDING = "founding";
    static final String TICKET = "ticket";
    static final String METADATA = "metadata";
    private static final String RECORDS = "records";
    private static final String OWNER = "owner";

    /** What a fresh file system, or a first start that crashed before it wrote the identity, may have left. */
    private static final Set<String> AS_GOOD_AS_EMPTY =
            Set.of("lost+found", DirectoryLock.FILE_NAME, IDENTITY + DurableFiles.UNFINISHED);

    private enum Use {
        NODE,
        READING,
        RECOVERY
    }

    private final Path root;
    private final DirectoryLock lock;
    private volatile Identity identity;
    private volatile @Nullable Founding founding;
    private volatile @Nullable Ticket ticket;
    private volatile @Nullable Removal removal;

    private DataDirectory(Path root, DirectoryLock lock, Identity identity) {
        this.root = root;
        this.lock = lock;
        this.identity = identity;
    }

    /** Opens the directory for a node, creating and formatting it if it is missing or empty. */
    public static DataDirectory open(Path path) throws IOException {
        Path root = path.toAbsolutePath();
        try {
            DurableFiles.createDirectories(root);
            refuseIfForeign(root);
            return lockAndLoad(root, Use.NODE);
        } catch (FileSystemException e) {
            throw unusable(root, e);
        }
    }

    /** Opens a formatted directory for a tool that only reads. No node can use it meanwhile. */
    public static DataDirectory openReadOnly(Path path) throws IOException {
        return openFormatted(path, Use.READING);
    }

    /** Opens a formatted directory for a {@link Changeover}. It finishes an earlier one, and changes nothing else. */
    public static DataDirectory openForRecovery(Path path) throws IOException {
        return openFormatted(path, Use.RECOVERY);
    }

    private static DataDirectory openFormatted(Path path, Use use) throws IOException {
        Path root = path.toAbsolutePath();
        if (!Files.exists(root.resolve(IDENTITY))) {
            throw new IOException(
                    quoted(root) + " is not a Headrace data directory: it has no identity file. Check --data-dir");
        }
        try {
            return lockAndLoad(root, use);
        } catch (FileSystemException e) {
            throw unusable(root, e);
        }
    }

    private static DataDirectory lockAndLoad(Path root, Use use) throws IOException {
        DirectoryLock lock = DirectoryLock.take(root, use == Use.READING);
        try {
            if (use != Use.READING) {
                Changeover.finish(root);
            } else if (Changeover.isUnfinished(root)) {
                throw new IOException("The recovery of " + quoted(root) + " was interrupted. To finish it, run"
                        + " `headrace cluster recover` again without --dry-run, or start the node");
            }
            Path file = root.resolve(IDENTITY);
            if (use == Use.NODE && Files.notExists(file)) {
                DurableFiles.replace(file, Identity.fresh().encode());
            }
            var directory = new DataDirectory(root, lock, readIdentity(file));
            if (use == Use.NODE) {
                directory.renewIfRemoved();
            }
            directory.readFounding();
            if (use == Use.NODE) {
                directory.prepareSubdirectories();
            }
            return directory;
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    private static Identity readIdentity(Path file) throws IOException {
        try {
            return Identity.decode(Files.readAllBytes(file));
        } catch (FormatException e) {
            throw e.in(quoted(file));
        }
    }

    /** A removed node is a new one from its next start on. */
    private void renewIfRemoved() throws IOException {
        if (isVacated()) {
            deleteData();
            Files.deleteIfExists(root.resolve(FOUNDING));
            Files.deleteIfExists(root.resolve(TICKET));
            DurableFiles.sync(root);
            Identity fresh = Identity.fresh();
            DurableFiles.replace(root.resolve(IDENTITY), fresh.encode());
            identity = fresh;
        }
        removal = hasCluster(root) ? null : new RemovalMark(root).read();
    }

    /** Whether the node has been removed from its cluster, so that what is left here is to be deleted. */
    public boolean isVacated() throws IOException {
        Removal stored = new RemovalMark(root).read();
        return stored != null && stored.directoryId().equals(identity.directoryId());
    }

    private void deleteData() throws IOException {
        RemovalMark.empty(records());
        RemovalMark.empty(metadata());
        Files.deleteIfExists(CleanStop.file(this));
        AdminReset.discard(this);
    }

    /** Empties the directory of a node that its cluster has removed. Its logs must be closed. */
    public void vacate(Removal decided) throws IOException {
        new RemovalMark(root).write(decided);
        deleteData();
    }

    @Override
    public @Nullable Removal removal() {
        return removal;
    }

    @Override
    public long formattedAtMs() {
        return identity.formattedAtMs();
    }

    private void readFounding() throws IOException {
        Path file = root.resolve(FOUNDING);
        if (Files.notExists(file)) {
            if (identity.membership() != null) {
                throw FormatException.damaged("it is missing").in(quoted(file));
            }
            return;
        }
        try {
            Founding stored = Founding.decode(Files.readAllBytes(file));
            if (stored.founderWith(identity.directoryId()) == null) {
                ticket = readTicket();
            }
            founding = stored;
        } catch (FormatException e) {
            throw e.in(quoted(file));
        }
    }

    private Ticket readTicket() throws IOException {
        Path file = root.resolve(TICKET);
        try {
            if (Files.notExists(file)) {
                throw FormatException.damaged("it is missing, and the founding does not name this directory");
            }
            Ticket stored = Ticket.decode(Files.readAllBytes(file));
            if (stored.members().stream().noneMatch(node -> node.directoryId().equals(identity.directoryId()))) {
                throw FormatException.damaged("it does not name this directory");
            }
            return stored;
        } catch (FormatException e) {
            throw e.in(quoted(file));
        }
    }

    private void prepareSubdirectories() throws IOException {
        if (founding == null) {
            DurableFiles.createPrivateDirectory(metadata());
            DurableFiles.createDirectories(records());
            DurableFiles.replace(records().resolve(OWNER), identity.encode());
            return;
        }
        checkParts();
    }

    /** Refuses a directory that has a cluster, but has lost its metadata or its records. */
    public void checkParts() throws IOException {
        // Starting without either would look like a healthy node whose topics, or whose records, never existed.
        for (Path part : List.of(metadata(), records())) {
            if (!Files.isDirectory(part)) {
                throw new IOException(
                        quoted(part) + " is missing, though this node has been in use. Nothing was changed;"
                                + " mount or restore it, or start afresh with an empty --data-dir");
            }
        }
        checkOwnerOfRecords();
    }

    /** The store would take an emptied directory for a new one, and start every partition again at offset 0. */
    private void checkOwnerOfRecords() throws IOException {
        Path owner = records().resolve(OWNER);
        if (Files.notExists(owner) || !readIdentity(owner).directoryId().equals(identity.directoryId())) {
            throw new IOException(quoted(records()) + " has been emptied, or is another node's. Nothing was changed;"
                    + " mount or restore this node's, or start afresh with an empty --data-dir");
        }
    }

    private static void refuseIfForeign(Path root) throws IOException {
        List<String> names;
        try (Stream<Path> entries = Files.list(root)) {
            names = entries.map(entry -> String.valueOf(entry.getFileName()))
                    .filter(name -> !AS_GOOD_AS_EMPTY.contains(name))
                    .sorted()
                    .toList();
        }
        if (names.isEmpty() || names.contains(IDENTITY)) {
            return;
        }
        if (names.contains(METADATA) || names.contains(RECORDS)) {
            throw new IOException("The data directory " + quoted(root) + " holds data but has no identity file."
                    + " Nothing was changed; restore that file, or choose an empty --data-dir");
        }
        throw new IOException("The directory " + quoted(root) + " is not empty and is not Headrace's (it holds "
                + Text.quote(names.get(0)) + "). Choose an empty or new --data-dir");
    }

    private static IOException unusable(Path root, FileSystemException e) {
        String reason = e.getReason() == null ? e.getClass().getSimpleName() : e.getReason();
        if (e instanceof AccessDeniedException) {
            reason = "permission denied";
        } else if (e instanceof FileAlreadyExistsException) {
            reason = "not a directory";
        }
        return new IOException(
                "Cannot use the data directory " + quoted(root) + ": " + Text.quote(e.getFile()) + ": " + reason
                        + ". Choose a --data-dir that this user can write to",
                e);
    }

    private static String quoted(Path path) {
        return Text.quote(path.toString());
    }

    public Path root() {
        return root;
    }

    /** Where Ratis keeps its log and snapshots, and so the keys with which anyone could log in. */
    public Path metadata() {
        return root.resolve(METADATA);
    }

    /** Where the log store keeps its journal and segments. */
    public Path records() {
        return root.resolve(RECORDS);
    }

    public Identity identity() {
        return identity;
    }

    /** Whether a node has ever settled on a cluster in this directory, which need not exist. */
    public static boolean hasCluster(Path path) {
        return Files.exists(path.resolve(FOUNDING));
    }

    @Override
    public @Nullable Founding founding() {
        return founding;
    }

    @Override
    public void found(Founding decided) throws IOException {
        if (founding != null) {
            throw new IllegalStateException(root + " already belongs to " + founding.clusterId());
        }
        DurableFiles.replace(root.resolve(FOUNDING), decided.encode());
        founding = decided;
    }

    /** Null unless this node joined a cluster that others had formed. */
    @Override
    public @Nullable Ticket ticket() {
        return ticket;
    }

    /** The founding comes last, since a ticket counts only beside one. */
    @Override
    public void admit(Founding cluster, Ticket given) throws IOException {
        if (founding == null) {
            DurableFiles.replace(root.resolve(TICKET), given.encode());
            ticket = given;
        }
        found(cluster);
        new RemovalMark(root).delete();
        removal = null;
    }

    /** Records, once, the cluster that this node has become part of. */
    public void join(Identity.Membership membership) throws IOException {
        if (identity.membership() != null) {
            throw new IllegalStateException(root + " already belongs to " + identity.membership());
        }
        var joined = new Identity(identity.directoryId(), identity.formattedAtMs(), membership);
        DurableFiles.replace(root.resolve(IDENTITY), joined.encode());
        identity = joined;
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
