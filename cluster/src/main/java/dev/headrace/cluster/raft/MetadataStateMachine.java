package dev.headrace.cluster.raft;

import dev.headrace.cluster.Command;
import dev.headrace.cluster.ImageFeed;
import dev.headrace.cluster.directory.DurableFiles;
import dev.headrace.cluster.format.CommandFormat;
import dev.headrace.cluster.format.FormatException;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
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
    private final CompletableFuture<Boolean> firstLeadership = new CompletableFuture<>();

    MetadataStateMachine(RaftLayout layout, AppliedMark mark, ImageFeed feed, Proposals proposals) {
        this.layout = layout;
        this.mark = mark;
        this.feed = feed;
        this.proposals = proposals;
        this.snapshots = new Snapshots(layout.snapshots());
    }

    /** True once this node leads and has applied the whole log; false if it failed first. */
    CompletableFuture<Boolean> firstLeadership() {
        return firstLeadership;
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId groupId, RaftStorage storage) throws IOException {
        super.initialize(server, groupId, storage);
        // Ratis has just created these, if this is the first start, and syncs no directory.
        DurableFiles.sync(layout.group());
        DurableFiles.sync(layout.root());
        feed.publish(snapshots.load());
        SnapshotInfo snapshot = snapshots.getLatestSnapshot();
        if (snapshot != null) {
            setLastAppliedTermIndex(snapshot.getTermIndex());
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
                    .applyTo(feed.image());
            if (entry.getIndex() > mark.index()) {
                // Ratis synced the entry, but not the name of a segment that it has just started.
                DurableFiles.sync(layout.segments());
                mark.advanceTo(entry.getIndex());
            }
        } catch (IOException | RuntimeException e) {
            fail("Entry " + entry.getIndex() + " of the metadata log could not be applied", e);
            // Throwing makes Ratis stop; a failed future would let it skip the entry.
            throw new IllegalStateException(e);
        }
        updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
        announce(applied, proposals.claim(entry.getStateMachineLogEntry()));
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    private void announce(Command.Applied<?> applied, Proposals.@Nullable Proposal<?> proposal) {
        try {
            feed.publish(applied.image());
        } catch (RuntimeException e) {
            LOG.error("A metadata change was committed, but this node failed to act on it", e);
            if (proposal != null) {
                proposal.reply().completeExceptionally(e);
            }
            return;
        }
        if (proposal != null) {
            proposal.complete(applied.reply());
        }
    }

    @Override
    public long takeSnapshot() throws IOException {
        TermIndex last = getLastAppliedTermIndex();
        snapshots.save(feed.image(), last);
        return last.getIndex();
    }

    @Override
    public StateMachineStorage getStateMachineStorage() {
        return snapshots;
    }

    @Override
    public void notifyLeaderReady() {
        firstLeadership.complete(true);
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        fail("The metadata log could not be written", cause);
    }

    /** Ratis calls this however it stops, also when it closes itself after an error that it reports nowhere else. */
    @Override
    public void close() {
        proposals.failAll("The metadata log has been closed; restart the node");
        firstLeadership.complete(false);
    }

    private void fail(String what, Throwable cause) {
        LOG.error("{}; this node makes no more metadata changes", what, cause);
        proposals.failAll(what + " (" + cause + "); check the disk, then restart the node");
        firstLeadership.complete(false);
    }
}
