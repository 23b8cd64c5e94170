package dev.headrace.cluster.raft;

import dev.headrace.cluster.Actor;
import dev.headrace.cluster.AuditEntry;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.command.Salvage;
import dev.headrace.cluster.directory.Changeover;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.directory.DurableFiles;
import dev.headrace.cluster.forming.Founding;
import dev.headrace.cluster.forming.Kept;
import dev.headrace.protocol.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Founds a new cluster on a stopped node's data directory, with that node as its only voter. The new cluster has
 * another id, and so another Raft group: that is what keeps the old members from it, whatever they go on to do.
 */
public final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
    private static final String REPORT = "report.json";
    private static final String HAS_LEFT = "has left its cluster, which holds its partitions elsewhere";

    private final DataDirectory directory;
    private final Founding founding;
    private final StoredMetadata stored;
    private final ClusterNode survivor;

    private Recovery(DataDirectory directory, Founding founding, StoredMetadata stored, ClusterNode survivor) {
        this.directory = directory;
        this.founding = founding;
        this.stored = stored;
        this.survivor = survivor;
    }

    /**
     * Reads the metadata, and changes nothing.
     *
     * @throws IOException with the cause and the remedy, if no cluster can be recovered from this directory
     */
    public static Recovery of(DataDirectory directory) throws IOException {
        if (directory.isVacated()) {
            throw unfit(directory, HAS_LEFT);
        }
        Founding founding = directory.founding();
        StoredMetadata stored = StoredMetadata.read(directory);
        Uuid directoryId = directory.identity().directoryId();
        ClusterNode survivor = stored.latestImage().nodeWithDirectory(directoryId);
        if (founding == null || survivor == null) {
            boolean departed = stored.latestImage().departureOf(directoryId) != null;
            throw unfit(directory, departed ? HAS_LEFT : "has never held its cluster's metadata");
        }
        return new Recovery(directory, founding, stored, survivor);
    }

    private static IOException unfit(DataDirectory directory, String why) {
        return new IOException("The node of " + Text.quote(directory.root().toString()) + " " + why
                + ". Nothing was changed; recover from another node's data directory");
    }

    /** All that the survivor knew. */
    public ClusterImage image() {
        return stored.latestImage();
    }

    public int survivorId() {
        return survivor.id();
    }

    /** Of the last entry in its log. Among the nodes of one cluster, the later term knows more, or else the higher index. */
    public long lastTerm() {
        return stored.lastTerm();
    }

    public long lastIndex() {
        return stored.lastIndex();
    }

    /** The report that {@link #commit} was given, if the directory has been recovered and not started since. */
    public byte @Nullable [] unstartedReport() throws IOException {
        Path report = Changeover.lastAside(directory).resolve(REPORT);
        boolean unstarted = !founding.predecessors().isEmpty() && survivor.incarnation() == 0;
        return unstarted && Files.exists(report) ? Files.readAllBytes(report) : null;
    }

    /** What becomes of the cluster if these other nodes stay in it. */
    public Salvage keeping(Collection<Integer> nodeIds) {
        List<Integer> members = Stream.concat(
                        Stream.of(survivor.id()), nodeIds.stream().sorted())
                .distinct()
                .toList();
        return new Salvage(image(), members);
    }

    /** After a crash the directory is as it was, or recovered. The report is kept beside the old files. */
    public void commit(Salvage salvage, String clusterId, Actor actor, long nowMs, byte[] report) throws IOException {
        ClusterImage image = salvage.image(clusterId, nowMs);
        var deed = new Deed(
                "cluster.recover",
                "node " + survivor.id(),
                "from the cluster " + founding.clusterId() + " at entry " + lastIndex() + "; shut out nodes "
                        + salvage.shutOut() + "; kept "
                        + image.nodes().stream().map(ClusterNode::id).toList());
        image = image.withAudit(image.audit().with(AuditEntry.done(nowMs, actor, deed)));

        Changeover changeover = Changeover.begin(directory);
        DurableFiles.replace(changeover.aside().resolve(REPORT), report);
        writeLog(RaftLayout.of(changeover.metadata(), clusterId), image);
        changeover.commit(
                founding.succeededBy(image, Objects.requireNonNull(image.node(survivor.id())), lastIndex()), null);
    }

    /** A snapshot and no entries, so that every other member starts by being sent that snapshot. */
    private void writeLog(RaftLayout layout, ClusterImage image) throws IOException {
        DurableFiles.createDirectories(layout.segments());
        VoteFile.write(layout.termAndVote(), 1, "");
        new Snapshots(layout).save(image, TermIndex.valueOf(1, lastIndex() + 1));
        AppliedMark.open(layout.appliedMark()).close();
    }

    /** Takes a node that a recovery has kept into the new cluster. Its logs must be closed, and the directory then be. */
    public static void follow(DataDirectory directory, Kept kept) throws IOException {
        StoredMetadata stored = StoredMetadata.read(directory);
        Changeover.begin(directory).commit(kept.founding(), kept.ticket());
        String aside = Text.quote(Changeover.lastAside(directory).toString());
        LOG.info(
                "This node's cluster was recovered as {}, and keeps it with its records. Its old metadata is in {}",
                kept.founding().clusterId(),
                aside);
        if (stored.lastIndex() > kept.recoveredAtIndex()) {
            LOG.warn(
                    "This node's metadata went on for {} entries after that from which the cluster was recovered. Any"
                            + " topics and partitions that were created in them stay on its disk, and are not served;"
                            + " `headrace storage dump` reads them",
                    stored.lastIndex() - kept.recoveredAtIndex());
        }
    }
}
