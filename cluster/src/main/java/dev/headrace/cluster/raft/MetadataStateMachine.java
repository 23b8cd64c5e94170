package dev.headrace.cluster.raft;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.ImageFeed;
import dev.headrace.cluster.directory.DurableFiles;
import dev.headrace.cluster.format.CommandFormat;
import dev.headrace.cluster.format.FormatException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies committed commands. Ratis's one applying thread owns it, and so runs the listeners. */
final class MetadataStateMachine extends BaseStateMachine {
    private static final Logger LOG = LoggerFactory.getLogger(MetadataStateMachine.class);

    private final RaftLayout layout;
    private final AppliedMark mark;
    private final ImageFeed feed;
    private final Proposals proposals;
    private final Snapshots snapshots;
    private final ConfigurationFile configuration;
    private final Progress progress;
    private final Runnable onLeadershipChange;
    private volatile boolean paused;

    /** Behind the feed's while a log that was opened a second time is replayed. */
    private volatile ClusterImage image = ClusterImage.EMPTY;

    private volatile RaftServer.@Nullable Division division;
    private volatile @Nullable VoteFile votes;

    /** The files of the log when its directory was last synced for a write; none after a change of leader. */
    private volatile Set<Path> syncedNames = Set.of();

    MetadataStateMachine(
            RaftLayout layout,
            AppliedMark mark,
            ImageFeed feed,
            Proposals proposals,
            Progress progress,
            Runnable onLeadershipChange) {
        this.layout = layout;
        this.mark = mark;
        this.feed = feed;
        this.proposals = proposals;
        this.progress = progress;
        this.onLeadershipChange = onLeadershipChange;
        this.snapshots = new Snapshots(layout);
        this.configuration = new ConfigurationFile(layout);
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId groupId, RaftStorage storage) throws IOException {
        super.initialize(server, groupId, storage);
        division = server.getDivision(groupId);
        var file = new VoteFile(layout.termAndVote(), storage.getMetadataFile().getMetadata(), this::voteFailed);
        RatisRepairs.keepVotesIn(storage, file);
        votes = file;
        // Ratis has just created these, if this is the first start, and syncs no directory.
        DurableFiles.sync(layout.group());
        DurableFiles.sync(layout.root());
        snapshots.discardTransfers();
        loadSnapshot();
    }

    private void loadSnapshot() throws IOException {
        ClusterImage loaded = snapshots.load();
        SnapshotInfo snapshot = snapshots.getLatestSnapshot();
        if (snapshot != null) {
            setLastAppliedTermIndex(snapshot.getTermIndex());
            publish(loaded, snapshot.getIndex());
        }
    }

    /** A leader's snapshot has arrived, and Ratis is about to purge the log that it replaces. */
    @Override
    public void pause() {
        try {
            snapshots.keepReceived();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        paused = true;
    }

    @Override
    public LifeCycle.State getLifeCycleState() {
        return paused ? LifeCycle.State.PAUSED : LifeCycle.State.RUNNING;
    }

    @Override
    public void reinitialize() throws IOException {
        paused = false;
        try {
            loadSnapshot();
        } catch (IOException e) {
            fail("The controller's snapshot of the metadata could not be loaded", e);
            throw e;
        }
        LOG.info("Caught up from the controller's snapshot of the metadata, at entry {}", snapshots.index());
    }

    /**
     * Ratis calls this, on its writing thread, before it syncs entries and acknowledges them. It never syncs the name
     * of a segment that it has just started.
     */
    @Override
    public CompletableFuture<Void> flush(long index) {
        try {
            Objects.requireNonNull(votes).requireCurrent();
            Set<Path> names = Set.copyOf(RaftLayout.list(layout.segments()));
            if (!names.equals(syncedNames)) {
                syncedNames = names;
                DurableFiles.sync(layout.segments());
            }
            return CompletableFuture.completedFuture(null);
        } catch (IOException e) {
            fail("The metadata log could not be written", e);
            return CompletableFuture.failedFuture(e);
        }
    }

    /** An entry that cannot be read would stop every later start, so none gets into the log. */
    @Override
    public TransactionContext startTransaction(RaftClientRequest request) throws IOException {
        TransactionContext transaction = super.startTransaction(request);
        try {
            CommandFormat.decode(request.getMessage().getContent().toByteArray());
        } catch (FormatException e) {
            transaction.setException(e);
        }
        return transaction;
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        Command.Applied<?> applied;
        try {
            applied = CommandFormat.decode(
                            entry.getStateMachineLogEntry().getLogData().toByteArray())
                    .applyTo(image);
            if (entry.getIndex() > mark.index()) {
                mark.advanceTo(entry.getIndex());
            }
        } catch (IOException | RuntimeException e) {
            fail("Entry " + entry.getIndex() + " of the metadata log could not be applied", e);
            // Throwing makes Ratis stop; a failed future would let it skip the entry.
            throw new IllegalStateException(e);
        }
        updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
        Proposals.Proposal<?> proposal = proposals.claim(entry.getStateMachineLogEntry());
        RuntimeException failure = publish(applied.image(), entry.getIndex());
        if (proposal != null && failure != null) {
            proposal.reply().completeExceptionally(failure);
        } else if (proposal != null) {
            proposal.complete(entry.getIndex(), applied.reply());
        }
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    /** Returns what a listener threw, or null. */
    private @Nullable RuntimeException publish(ClusterImage next, long index) {
        image = next;
        if (index <= progress.index()) {
            return null;
        }
        try {
            feed.publish(next);
            return null;
        } catch (RuntimeException e) {
            LOG.error("A metadata change was committed, but this node failed to act on it", e);
            return e;
        } finally {
            progress.advanceTo(index);
        }
    }

    @Override
    public long takeSnapshot() throws IOException {
        TermIndex last = getLastAppliedTermIndex();
        // The log may be purged next, and with it the entry that Ratis's configuration file stands for.
        configuration.secure();
        snapshots.save(image, last);
        return last.getIndex();
    }

    @Override
    public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto changed) {
        try {
            configuration.note(LogEntryProto.newBuilder()
                    .setTerm(term)
                    .setIndex(index)
                    .setConfigurationEntry(changed)
                    .build());
        } catch (IOException e) {
            fail("The list of voters could not be written", e);
        }
    }

    @Override
    public StateMachineStorage getStateMachineStorage() {
        return snapshots;
    }

    @Override
    public void notifyLeaderReady() {
        onLeadershipChange.run();
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        onLeadershipChange.run();
    }

    @Override
    public void notifyLeaderChanged(RaftGroupMemberId member, RaftPeerId leader) {
        syncedNames = Set.of();
        onLeadershipChange.run();
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        fail("The metadata log could not be written", cause);
    }

    /** Ratis calls this however it stops, also when it closes itself after an error that it reports nowhere else. */
    @Override
    public void close() {
        RaftServer.Division closing = division;
        if (closing == null || !RaftHost.wasDismissed(closing)) {
            proposals.failAll("The metadata log has been closed; restart the node");
        }
        onLeadershipChange.run();
    }

    /** Ratis holds its lock here, and much of the node acts on a failure. */
    private void voteFailed(IOException cause) {
        var thread = new Thread(
                () -> fail("The metadata log's term and vote could not be written", cause), "headrace-raft-failure");
        thread.setDaemon(true);
        thread.start();
    }

    private void fail(String what, Throwable cause) {
        LOG.error("{}; this node makes no more metadata changes", what, cause);
        proposals.failAll(what + " (" + cause + "); check the disk, then restart the node");
        onLeadershipChange.run();
    }
}
