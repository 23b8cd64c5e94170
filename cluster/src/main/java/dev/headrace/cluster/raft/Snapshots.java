package dev.headrace.cluster.raft;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.directory.DurableFiles;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.format.ImageFormat;
import dev.headrace.protocol.Text;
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
import org.jspecify.annotations.Nullable;

/**
 * The snapshot files, each a whole image with its own checksum. Ratis's own storage class is not used, because it
 * answers a damaged MD5 file by reporting that there is no snapshot.
 */
final class Snapshots implements StateMachineStorage {
    private static final Pattern NAME = Pattern.compile("snapshot\\.(\\d{1,18})_(\\d{1,18})");

    private final Path directory;
    private volatile @Nullable SingleFileSnapshotInfo latest;

    Snapshots(Path directory) {
        this.directory = directory;
    }

    /** Finds and reads the latest snapshot; with none, the image is empty. */
    ClusterImage load() throws IOException {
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

    void save(ClusterImage image, TermIndex last) throws IOException {
        Path file = directory.resolve("snapshot." + last.getTerm() + "_" + last.getIndex());
        DurableFiles.createDirectories(directory);
        DurableFiles.replace(file, ImageFormat.encode(image));
        latest = new SingleFileSnapshotInfo(new FileInfo(file, null), last);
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
    public void cleanupOldSnapshots(SnapshotRetentionPolicy policy) throws IOException {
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
