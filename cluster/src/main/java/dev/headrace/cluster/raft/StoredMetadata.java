package dev.headrace.cluster.raft;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.directory.DurableFiles;
import dev.headrace.cluster.directory.Identity;
import dev.headrace.cluster.format.CommandFormat;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.forming.Founding;
import dev.headrace.protocol.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.jspecify.annotations.Nullable;

/**
 * The metadata files of a data directory, checked without starting Ratis. Offline tools use this, and so does every
 * start, so that files which are damaged, incomplete or too new are refused before anything touches them.
 */
public final class StoredMetadata {
    /** The remains of a write that a crash cut short. Nothing in them was ever applied; the next start drops them. */
    public record TornTail(Path file, long position) {}

    private final RaftLayout layout;
    private final Uuid directoryId;
    private final List<ClusterNode> founders;
    private final List<SegmentFile> superseded = new ArrayList<>();
    private ClusterImage image = ClusterImage.EMPTY;
    private ClusterImage latestImage = ClusterImage.EMPTY;
    private long lastTerm;
    private long appliedIndex = AppliedMark.NONE;
    private long appliedTerm;
    private long snapshotIndex;
    private long lastIndex = AppliedMark.NONE;
    private boolean logHasConfiguration;
    private @Nullable TornTail tornTail;

    private StoredMetadata(DataDirectory directory) {
        layout = RaftLayout.of(directory);
        directoryId = directory.identity().directoryId();
        Founding founding = directory.founding();
        founders = founding == null ? List.of() : founding.command().founders();
    }

    /**
     * Reads and verifies everything that a start depends on, and changes nothing.
     *
     * @throws IOException with one line that names the file, the place in it and the remedy
     */
    public static StoredMetadata read(DataDirectory directory) throws IOException {
        var stored = new StoredMetadata(directory);
        stored.checkGroup();
        stored.readMark(directory.identity());
        stored.readSnapshot();
        stored.readLog();
        stored.checkTerm();
        stored.checkConfiguration();
        stored.checkOwner(directory.identity());
        return stored;
    }

    /** The image as the node last saw it. */
    public ClusterImage image() {
        return image;
    }

    /** With the entries that the node held but had not applied. Any of them may have been committed. */
    ClusterImage latestImage() {
        return latestImage;
    }

    long lastTerm() {
        return lastTerm;
    }

    long lastIndex() {
        return Math.max(lastIndex, snapshotIndex);
    }

    /** Whether this is the cluster's only node. Another is added to the group only after the image shows it. */
    boolean isAlone() {
        return (image.isFormed() ? image.nodes() : founders)
                .stream().allMatch(node -> node.directoryId().equals(directoryId));
    }

    public @Nullable TornTail tornTail() {
        return tornTail;
    }

    /**
     * Drops a torn tail, which Ratis would refuse, and syncs the segment that was being written: after a killed process
     * its end may be only in the page cache, yet Ratis takes whatever it reads to be on disk.
     */
    void recover() throws IOException {
        // Ratis leaves these empty when a write fails. It writes the first only once, before any vote.
        if (lastIndex() == AppliedMark.NONE) {
            dropIfEmpty(layout.termAndVote());
        }
        dropIfEmpty(layout.configuration());
        if (lastIndex < snapshotIndex) {
            drop(SegmentFile.listIn(layout.segments()));
            return;
        }
        drop(superseded);
        if (tornTail != null) {
            try (FileChannel file = FileChannel.open(tornTail.file(), StandardOpenOption.WRITE)) {
                file.truncate(tornTail.position());
            }
        }
        for (SegmentFile segment : SegmentFile.listIn(layout.segments())) {
            if (segment.lastIndex() == SegmentFile.OPEN) {
                DurableFiles.sync(segment.path());
            }
        }
    }

    private void dropIfEmpty(Path file) throws IOException {
        if (Files.exists(file) && Files.size(file) == 0) {
            Files.delete(file);
            DurableFiles.sync(layout.segments());
        }
    }

    /**
     * Ratis cannot append to a log that ends before its snapshot, and the snapshot holds all that such a log does. The
     * oldest segment goes first, so that a crash meanwhile leaves no gap.
     */
    private void drop(List<SegmentFile> segments) throws IOException {
        for (SegmentFile segment : segments) {
            Files.delete(segment.path());
            DurableFiles.sync(layout.segments());
        }
    }

    /** Ratis would start every group that it finds. */
    private void checkGroup() throws IOException {
        for (Path entry : RaftLayout.list(layout.root())) {
            if (!entry.equals(layout.group()) && Files.isDirectory(entry.resolve("current"))) {
                throw anotherNodes();
            }
        }
    }

    private void readMark(Identity identity) throws IOException {
        Path file = layout.appliedMark();
        if (Files.exists(file)) {
            try {
                appliedIndex = AppliedMark.read(file);
            } catch (FormatException e) {
                throw e.in(quoted(file));
            }
        } else if (identity.membership() != null) {
            throw damaged(layout.root(), "the file " + quoted(file) + " is missing");
        }
    }

    private void readSnapshot() throws IOException {
        var snapshots = new Snapshots(layout);
        image = snapshots.load();
        latestImage = image;
        snapshotIndex = snapshots.index();
        SnapshotInfo snapshot = snapshots.getLatestSnapshot();
        lastTerm = snapshot == null ? 0 : snapshot.getTerm();
    }

    private void readLog() throws IOException {
        List<SegmentFile> segments = SegmentFile.listIn(layout.segments());
        // A crash while a leader's snapshot was installed can leave older segments, and a gap that the snapshot fills.
        while (segments.size() > 1 && segments.get(1).firstIndex() <= snapshotIndex + 1 && hasGapWithin(segments)) {
            superseded.add(segments.remove(0));
        }
        for (int i = 0; i < segments.size(); i++) {
            SegmentFile segment = segments.get(i);
            // The first may start anywhere within the snapshot, which is how far the log has been purged.
            long expected = i == 0
                    ? Math.min(segment.firstIndex(), snapshotIndex + 1)
                    : segments.get(i - 1).lastIndex() + 1;
            if (segment.firstIndex() != expected) {
                throw damaged(
                        segment.path(),
                        "it starts at entry " + segment.firstIndex()
                                + ", and what comes before is missing or unfinished");
            }
            readSegment(segment);
        }
        long lastHeld = Math.max(lastIndex, snapshotIndex);
        if (lastHeld < appliedIndex) {
            throw damaged(
                    layout.segments(),
                    "entries " + (lastHeld + 1) + " to " + appliedIndex + " were applied and are missing");
        }
    }

    private boolean hasGapWithin(List<SegmentFile> segments) {
        return IntStream.range(1, segments.size())
                .anyMatch(i -> segments.get(i).firstIndex() <= snapshotIndex + 1
                        && segments.get(i).firstIndex() != segments.get(i - 1).lastIndex() + 1);
    }

    private void readSegment(SegmentFile segment) throws IOException {
        SegmentFile.Content content = segment.read();
        long nextIndex = segment.firstIndex() + content.entries().size();
        for (LogEntryProto entry : content.entries()) {
            replay(entry, segment.path());
        }
        // Ratis syncs a segment before it closes it, so only the open one can be torn.
        boolean whole = segment.lastIndex() == SegmentFile.OPEN
                ? (nextIndex > appliedIndex && (content.clean() || mayCut(segment, content)))
                : (content.clean() && nextIndex == segment.lastIndex() + 1);
        if (!whole) {
            throw damaged(
                    segment.path(), "entry " + nextIndex + ", at byte " + content.wholeBytes() + ", cannot be read");
        }
        if (!content.clean()) {
            tornTail = new TornTail(segment.path(), content.wholeBytes());
        }
        lastIndex = nextIndex - 1;
    }

    /**
     * What a lone node has not applied, nobody has seen. With others, any entry that was synced here may have counted
     * towards a commit, so only a write that never finished may go.
     */
    private boolean mayCut(SegmentFile segment, SegmentFile.Content content) throws IOException {
        return isAlone() || segment.isTornAt(content.wholeBytes());
    }

    private void replay(LogEntryProto entry, Path file) throws IOException {
        logHasConfiguration |= entry.hasConfigurationEntry();
        lastTerm = Math.max(lastTerm, entry.getTerm());
        boolean applied = entry.getIndex() <= appliedIndex;
        if (applied) {
            appliedTerm = entry.getTerm();
        }
        if (!entry.hasStateMachineLogEntry() || entry.getIndex() <= snapshotIndex) {
            return;
        }
        try {
            Command<?> command = CommandFormat.decode(
                    entry.getStateMachineLogEntry().getLogData().toByteArray());
            latestImage = command.applyTo(latestImage).image();
            if (applied) {
                image = latestImage;
            }
        } catch (FormatException e) {
            throw e.in("Entry " + entry.getIndex() + " of " + quoted(file));
        }
    }

    private void checkTerm() throws IOException {
        if (appliedIndex == AppliedMark.NONE) {
            return;
        }
        Path file = layout.termAndVote();
        if (Files.notExists(file)) {
            throw damaged(file, "it is missing");
        }
        var fields = new Properties();
        try (InputStream in = Files.newInputStream(file)) {
            fields.load(in);
            if (Long.parseLong(fields.getProperty("term")) < appliedTerm || !fields.containsKey("votedFor")) {
                throw damaged(file, "it does not match the log");
            }
        } catch (IllegalArgumentException e) {
            throw damaged(file, "its term cannot be read");
        }
    }

    /** Without one, Ratis would take the founders for the voters again. */
    private void checkConfiguration() throws IOException {
        Path file = layout.configuration();
        // A log that ends before the snapshot is about to be dropped.
        boolean inLog = logHasConfiguration && lastIndex >= snapshotIndex;
        if (appliedIndex != AppliedMark.NONE && !inLog && ConfigurationFile.read(file) == null) {
            throw damaged(file, "it is missing, or does not say who votes");
        }
    }

    private void checkOwner(Identity identity) throws IOException {
        Identity.Membership membership = identity.membership();
        if (membership == null) {
            // A newcomer's log has yet to reach its admission, or a founder's the founding.
            return;
        }
        ClusterNode self = image.nodeWithDirectory(directoryId);
        Departure departure = image.departureOf(directoryId);
        int nodeId = self != null ? self.id() : departure != null ? departure.nodeId() : -1;
        if (!membership.equals(new Identity.Membership(image.clusterId(), nodeId))) {
            throw anotherNodes();
        }
    }

    private IOException anotherNodes() {
        return new IOException(quoted(layout.root()) + " is not the metadata of the node that the identity file names."
                + " Nothing was changed; restore both from the same backup");
    }

    private static IOException damaged(Path path, String how) {
        return FormatException.damaged(how).in("The metadata log " + quoted(path));
    }

    private static String quoted(Path path) {
        return Text.quote(path.toString());
    }
}
