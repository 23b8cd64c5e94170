package dev.headrace.cluster.raft;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.directory.DurableFiles;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.format.ImageFormat;
import dev.headrace.protocol.Text;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.SnapshotRetentionPolicy;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * The snapshot files, each a whole image with its own checksum. Ratis's own storage class is not used, because it
 * answers a damaged MD5 file by reporting that there is no snapshot.
 *
 * <p>Ratis installs a leader's snapshot by swapping directories, syncs nothing, and purges the log at once. So it is
 * given a directory of its own to swap, and what it has received is first copied among the others.
 */
final class Snapshots implements StateMachineStorage {
    private static final Pattern NAME = Pattern.compile("snapshot\\.(\\d{1,18})_(\\d{1,18})");

    private final RaftLayout layout;
    private final Path directory;
    private volatile @Nullable SingleFileSnapshotInfo latest;

    Snapshots(RaftLayout layout) {
        this.layout = layout;
        this.directory = layout.snapshots();
    }

    /** Finds and reads the latest snapshot; with none, the image is empty. */
    synchronized ClusterImage load() throws IOException {
        List<SingleFileSnapshotInfo> all = newestFirst();
        if (all.isEmpty()) {
            return ClusterImage.EMPTY;
        }
        latest = all.get(0);
        Path file = all.get(0).getFile().getPath();
        try {
            return ImageFormat.decode(Files.readAllBytes(file));
        } catch (FormatException e) {
            throw e.in("The metadata snapshot " + Text.quote(file.toString()));
        }
    }

    /** The index of the last entry in the snapshot that was loaded or saved last. */
    long index() {
        SnapshotInfo snapshot = latest;
        return snapshot == null ? AppliedMark.NONE : snapshot.getIndex();
    }

    synchronized void save(ClusterImage image, TermIndex last) throws IOException {
        Path file = directory.resolve("snapshot." + last.getTerm() + "_" + last.getIndex());
        DurableFiles.createDirectories(directory);
        DurableFiles.replace(file, ImageFormat.encode(image));
        latest = new SingleFileSnapshotInfo(new FileInfo(file, null), last);
    }

    /** Makes the snapshot that Ratis has just received durable, for the next {@link #load}. */
    synchronized void keepReceived() throws IOException {
        DurableFiles.createDirectories(directory);
        for (Path transfer : RaftLayout.list(layout.transfers())) {
            for (Path file : RaftLayout.list(transfer)) {
                String name = String.valueOf(file.getFileName());
                // Ratis writes the digest once the file is whole and matches it.
                if (NAME.matcher(name).matches() && Files.exists(file.resolveSibling(name + ".md5"))) {
                    DurableFiles.replace(directory.resolve(name), Files.readAllBytes(file));
                }
            }
        }
    }

    /** Removes what earlier runs left of transfers. */
    void discardTransfers() throws IOException {
        for (Path scratch : List.of(layout.transfers(), layout.received())) {
            if (Files.exists(scratch)) {
                FileUtils.deleteFully(scratch);
            }
        }
    }

    @Override
    public File getSnapshotDir() {
        return layout.received().toFile();
    }

    @Override
    public File getTmpDir() {
        return layout.transfers().toFile();
    }

    private List<SingleFileSnapshotInfo> newestFirst() throws IOException {
        List<SingleFileSnapshotInfo> all = new ArrayList<>();
        for (Path file : RaftLayout.list(directory)) {
            Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
            if (name.matches()) {
                all.add(new SingleFileSnapshotInfo(
                        new FileInfo(file, null), Long.parseLong(name.group(1)), Long.parseLong(name.group(2))));
            }
        }
        all.sort(Comparator.comparingLong(SingleFileSnapshotInfo::getIndex).reversed());
        return all;
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        return latest;
    }

    /** Also removes what a crash left of a snapshot that was being written. */
    @Override
    public synchronized void cleanupOldSnapshots(SnapshotRetentionPolicy policy) throws IOException {
        List<Path> kept = newestFirst().stream()
                .limit(policy.getNumSnapshotsRetained())
                .map(snapshot -> snapshot.getFile().getPath())
                .toList();
        for (Path file : RaftLayout.list(directory)) {
            if (NAME.matcher(String.valueOf(file.getFileName())).lookingAt() && !kept.contains(file)) {
                Files.delete(file);
            }
        }
    }

    @Override
    public void init(RaftStorage storage) {
        // The directory is known from the start, so that snapshots can be read without Ratis.
    }

    @Override
    public void format() {
        // The directory is created with the first snapshot.
    }
}
