package dev.headrace.cluster.raft;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.ImageFeed;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.forming.Founding;
import dev.headrace.protocol.Text;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.Uuid;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The metadata, kept in a Ratis group. Whatever an image from here has once shown, every later start comes to show too,
 * or refuses to start: a command is synced in the log, and its index in a file of its own, before anyone sees its
 * effect. Just after a start the image may be old, so a node acts on it only once it has registered.
 */
public final class RatisLog implements MetadataLog, Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(RatisLog.class);
    private static final long FORMING_RETRY_MS = 200;

    private final Founding founding;
    private final AppliedMark mark;
    private final ImageFeed feed = new ImageFeed();
    private final Proposals proposals = new Proposals();
    private final Progress progress = new Progress();
    private final List<Runnable> leadershipListeners = new CopyOnWriteArrayList<>();
    private final CompletableFuture<ClusterImage> formed = new CompletableFuture<>();
    private final Uuid directoryId;
    private final Roster roster;
    private final RaftMember member;

    private RatisLog(
            DataDirectory directory,
            StoredMetadata stored,
            AppliedMark mark,
            Endpoint bind,
            Map<Uuid, Endpoint> addresses,
            @Nullable MemberTls tls)
            throws IOException {
        this.founding = Objects.requireNonNull(directory.founding(), "no founding");
        this.mark = mark;
        directoryId = directory.identity().directoryId();
        roster = new Roster(founding.command().founders(), stored.image(), feed::image);
        addresses.forEach(roster::locate);
        RaftLayout layout = RaftLayout.of(directory);
        var place = new RaftHost.Place(
                layout, roster, Roster.peerId(directoryId), firstPeers(bind), bind, stored.isAlone());
        Runnable onLeadershipChange = () -> leadershipListeners.forEach(Runnable::run);
        RaftHost host = RaftHost.start(
                place,
                tls,
                () -> new MetadataStateMachine(layout, mark, feed, proposals, progress, onLeadershipChange));
        member = new RaftMember(host, proposals, feed, progress);
        member.start();
    }

    /** A newcomer needs to know nobody: it listens, and the leader calls it. */
    private List<RaftPeer> firstPeers(Endpoint bind) {
        if (founding.founderWith(directoryId) == null) {
            return List.of(Roster.peer(Roster.peerId(directoryId), bind, false));
        }
        return founding.command().founders().stream()
                .map(founder -> Roster.peer(
                        Roster.peerId(founder.directoryId()),
                        founder.addresses().raft(),
                        founding.votes(founder.id())))
                .toList();
    }

    /**
     * Starts Ratis, without waiting for any other node. The directory must have its
     * cluster's founding. If that does not name it, the node is a newcomer, which the controller adds to the group once
     * the image has it.
     *
     * @param stored as read since the directory was locked
     * @param bind the only address that Ratis listens on; port 0 takes any free one
     * @param addresses the Raft addresses that nodes, this one among them, have given since this start, by directory
     * @param tls null if anyone who reaches the port may use it
     * @throws IOException with one line that gives the cause and the remedy; nothing is left running
     */
    public static RatisLog start(
            DataDirectory directory,
            StoredMetadata stored,
            Endpoint bind,
            Map<Uuid, Endpoint> addresses,
            @Nullable MemberTls tls)
            throws IOException {
        recover(stored);
        AppliedMark mark = AppliedMark.open(RaftLayout.of(directory).appliedMark());
        try {
            var log = new RatisLog(directory, stored, mark, bind, addresses, tls);
            log.seeToForming();
            return log;
        } catch (IOException | RuntimeException e) {
            mark.close();
            throw e;
        }
    }

    /** Ratis binds last, after an election has written to the log, and reports a failure with a stack trace. */
    public static void checkCanBind(Endpoint bind) throws IOException {
        try (var probe = new ServerSocket()) {
            probe.bind(new InetSocketAddress(bind.host(), bind.port()));
        } catch (IOException e) {
            throw new IOException(
                    "Cannot listen on " + Text.escape(bind.toString()) + " for Raft: " + e.getMessage()
                            + ". Stop whatever uses that port, or choose another with --raft-port",
                    e);
        }
    }

    private static void recover(StoredMetadata stored) throws IOException {
        StoredMetadata.TornTail torn = stored.tornTail();
        if (torn != null) {
            LOG.warn(
                    "Dropping an unfinished write, which was never applied, from byte {} of {}",
                    torn.position(),
                    Text.quote(torn.file().toString()));
        }
        stored.recover();
    }

    private void seeToForming() {
        feed.subscribe((before, after) -> {
            if (!formed.isDone()
                    && (after.nodeWithDirectory(directoryId) != null || after.departureOf(directoryId) != null)) {
                formed.complete(after);
            }
        });
        onLeadershipChange(this::proposeFounding);
        proposeFounding();
    }

    /** Every founder has the same first command, so whichever leads can propose it. */
    private void proposeFounding() {
        if (formed.isDone() || failure() != null || !leadership().leading()) {
            return;
        }
        var unused = append(founding.command()).whenComplete((committed, refusal) -> {
            if (refusal != null) {
                CompletableFuture.delayedExecutor(FORMING_RETRY_MS, TimeUnit.MILLISECONDS)
                        .execute(this::proposeFounding);
            }
        });
    }

    /** Completes with the first image that shows this node, or its departure. For a new cluster that takes a majority. */
    public CompletableFuture<ClusterImage> whenFormed() {
        return formed;
    }

    /**
     * Dials a member at the address that it has just given, until the image next gives one. That needs no commit, so it
     * works even when there can be no majority without that member.
     */
    public void locate(Uuid memberDirectoryId, Endpoint raft) {
        roster.locate(memberDirectoryId, raft);
    }

    @Override
    public Set<Integer> voters() {
        return member.voters();
    }

    /** The port that Ratis has bound. */
    public int port() {
        return member.port();
    }

    @Override
    public ClusterImage image() {
        return feed.image();
    }

    @Override
    public Cluster.Subscription subscribe(Cluster.Listener listener) {
        return feed.subscribe(listener);
    }

    @Override
    public <R> CompletableFuture<Committed<R>> append(Command<R> command) {
        return member.submit(command);
    }

    @Override
    public Leadership leadership() {
        return member.leadership();
    }

    @Override
    public void onLeadershipChange(Runnable task) {
        leadershipListeners.add(task);
    }

    @Override
    public long appliedIndex() {
        return progress.index();
    }

    @Override
    public CompletableFuture<Void> whenApplied(long index) {
        return progress.whenAt(index);
    }

    /** Does not block. */
    public QuorumStatus status() {
        return member.status();
    }

    /** If this node leads, passes that to another voter, which saves an election. Blocks for at most a few seconds. */
    public void handOver() {
        ClusterImage image = image();
        member.handOver(voters().stream().anyMatch(image::isServing) ? image::isServing : image::isAlive);
    }

    /** Why no more changes can be made until a restart, as after a failed sync, or null while they can. */
    public @Nullable String failure() {
        return proposals.failure();
    }

    /** Completes when {@link #failure} is no longer null. */
    public CompletableFuture<String> whenFailed() {
        return proposals.whenFailed();
    }

    /** Fails the commands that are waiting, takes a snapshot and stops Ratis, which takes about a second. */
    @Override
    public void close() throws IOException {
        try (mark) {
            member.close();
        }
    }
}
