package dev.headrace.cluster.raft;

import dev.headrace.cluster.Command;
import dev.headrace.cluster.ImageFeed;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.cluster.MetadataLog.Committed;
import dev.headrace.cluster.MetadataLog.Leadership;
import dev.headrace.cluster.format.CommandFormat;
import dev.headrace.protocol.Refusal;
import java.io.Closeable;
import java.io.IOException;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntPredicate;
import org.apache.kafka.common.protocol.Errors;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.protocol.exceptions.StateMachineException;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's part in the group, and the way into its log. Any thread may call it. */
final class RaftMember implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(RaftMember.class);
    private static final long HAND_OVER_TIMEOUT_MS = 2_000;
    private static final long WATCH_PERIOD_MS = 1_500;
    private static final long TEND_PERIOD_MS = 100;
    private static final long UNKNOWN = GroupView.UNKNOWN;

    private final RaftHost host;
    private final RaftServer server;
    private final Proposals proposals;
    private final Redialler redialler;
    private final StallWatch stallWatch;
    private final Reseating reseating;

    /** A thread for each of its two tasks, since either may wait for seconds. */
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(2, task -> {
        var thread = new Thread(task, "headrace-raft-watch");
        thread.setDaemon(true);
        return thread;
    });

    /** Ratis blocks whoever submits. The queue holds at most one task for each proposal, and those are limited. */
    private final ThreadPoolExecutor submitter = new ThreadPoolExecutor(
            0,
            1,
            10,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> {
                var thread = new Thread(task, "headrace-raft-submit");
                thread.setDaemon(true);
                return thread;
            },
            new ThreadPoolExecutor.DiscardPolicy());

    RaftMember(RaftHost host, Proposals proposals, ImageFeed feed, Progress progress) {
        this.host = host;
        this.server = host.server();
        this.proposals = proposals;
        this.redialler = new Redialler();
        this.stallWatch = new StallWatch();
        this.reseating = new Reseating(host, feed, progress, this::transferTo);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // They run until the timer is shut down.
    void start() {
        timer.scheduleWithFixedDelay(this::watch, WATCH_PERIOD_MS, WATCH_PERIOD_MS, TimeUnit.MILLISECONDS);
        timer.scheduleWithFixedDelay(this::tend, TEND_PERIOD_MS, TEND_PERIOD_MS, TimeUnit.MILLISECONDS);
        // Not on the thread that reports the failure, which closing waits for. A timer that is shut down rejects it.
        proposals.whenFailed().thenRunAsync(this::leave, timer);
    }

    private void tend() {
        if (proposals.failure() != null) {
            return;
        }
        try {
            host.tend();
            reseating.step();
        } catch (IOException | LinkageError e) {
            LOG.error("This node can no longer take part in the metadata log", e);
            proposals.failAll("The metadata log has stopped (" + e + "); restart the node");
        } catch (RuntimeException e) {
            // The timer would never run this again.
            LOG.debug("Ratis changed its role or closed during a change of members", e);
        }
    }

    private void watch() {
        try {
            if (GroupView.of(host).isLoneVoter()) {
                return;
            }
            redialler.check(host.division());
            if (stallWatch.isStalled(host.division())) {
                LOG.warn("Metadata changes have waited for seconds; asking another node to be the controller");
                passLeadership(nodeId -> true);
            }
        } catch (RuntimeException e) {
            // The timer would never run this again.
            LOG.debug("Ratis changed its role or closed during a look at it", e);
        }
    }

    /** A Ratis leader whose log has failed goes on sending heartbeats, so no other voter would ever take over. */
    private void leave() {
        if (!GroupView.of(host).isLoneVoter()) {
            host.leave();
        }
    }

    Set<Integer> voters() {
        return GroupView.of(host).voters();
    }

    int port() {
        return server.getServerRpc().getInetSocketAddress().getPort();
    }

    Leadership leadership() {
        DivisionInfo info = host.division().getInfo();
        // Read first, so that a node never seems to lead in a term that it learned of by losing.
        long term = info.getCurrentTerm();
        if (proposals.failure() != null) {
            return new Leadership(Leadership.UNKNOWN, false, term);
        }
        return new Leadership(host.roster().nodeId(info.getLeaderId()), info.isLeaderReady(), term);
    }

    <R> CompletableFuture<Committed<R>> submit(Command<R> command) {
        byte[] bytes = CommandFormat.encode(command);
        // Ratis answers a larger entry by stepping down.
        if (bytes.length > MetadataLog.MAX_COMMAND_BYTES) {
            return CompletableFuture.failedFuture(new Refusal(
                    Errors.POLICY_VIOLATION,
                    "The change takes " + bytes.length + " bytes, and the limit for one is "
                            + MetadataLog.MAX_COMMAND_BYTES + "; split it up"));
        }
        Proposals.Proposal<R> proposal;
        try {
            proposal = proposals.add();
        } catch (Refusal refusal) {
            return CompletableFuture.failedFuture(refusal);
        }
        Message message = Message.valueOf(UnsafeByteOperations.unsafeWrap(bytes));
        CompletableFuture<Committed<R>> reply = proposals.await(proposal);
        submitter.execute(() -> send(proposal, message));
        return reply;
    }

    private void send(Proposals.Proposal<?> proposal, Message message) {
        if (proposal.reply().isDone()) {
            return;
        }
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(proposals.clientId())
                .setCallId(proposal.callId())
                .setServerId(server.getId())
                .setGroupId(groupId())
                .setMessage(message)
                .setType(RaftClientRequest.writeRequestType())
                .build();
        try {
            var unused = server.submitClientRequestAsync(request).whenComplete((reply, failure) -> {
                if (failure != null || !reply.isSuccess()) {
                    refuse(proposal, failure != null ? failure : reply.getException());
                }
            });
        } catch (IOException | RuntimeException e) {
            refuse(proposal, e);
        }
    }

    /** Even a lone voter steps down after a long pause. What Ratis refuses as it does may still commit. */
    private static void refuse(Proposals.Proposal<?> proposal, @Nullable Throwable cause) {
        LOG.debug("Ratis did not take metadata change {}", proposal.callId(), cause);
        proposal.reply()
                .completeExceptionally(
                        cause instanceof StateMachineException
                                ? new Refusal(
                                        Errors.INVALID_REQUEST,
                                        "The change cannot be stored: " + RaftHost.rootCause(cause))
                                : new Refusal(Errors.NOT_CONTROLLER, "This node does not lead the metadata log"));
    }

    QuorumStatus status() {
        GroupView group = GroupView.of(host);
        RaftServer.Division division = group.division();
        Leadership leadership = leadership();
        RaftLog log = division.getRaftLog();
        SnapshotInfo snapshot = division.getStateMachine().getLatestSnapshot();
        return new QuorumStatus(
                QuorumStatus.Role.valueOf(division.getInfo().getCurrentRole().name()),
                leadership.leaderId(),
                leadership.term(),
                log.getFlushIndex(),
                log.getLastCommittedIndex(),
                division.getInfo().getLastAppliedIndex(),
                snapshot == null ? UNKNOWN : snapshot.getIndex(),
                group.members());
    }

    private RaftGroupId groupId() {
        return host.division().getMemberId().getGroupId();
    }

    /** Chooses, of the willing voters, the one that answered last. */
    void handOver(IntPredicate willing) {
        if (leadership().leading()) {
            passLeadership(willing);
        }
    }

    private void passLeadership(IntPredicate willing) {
        GroupView.of(host).members().stream()
                .filter(peer ->
                        peer.votes() && !Roster.peerId(peer.directoryId()).equals(server.getId()))
                .filter(peer -> peer.silentMs() != UNKNOWN && willing.test(peer.nodeId()))
                .min(Comparator.comparingLong(QuorumStatus.Peer::silentMs))
                .ifPresent(this::transferTo);
    }

    private void transferTo(QuorumStatus.Peer successor) {
        var request = new TransferLeadershipRequest(
                ClientId.randomId(),
                server.getId(),
                groupId(),
                0,
                Roster.peerId(successor.directoryId()),
                HAND_OVER_TIMEOUT_MS);
        try {
            RaftClientReply reply =
                    server.transferLeadershipAsync(request).get(HAND_OVER_TIMEOUT_MS, TimeUnit.MILLISECONDS);
            if (!reply.isSuccess()) {
                throw reply.getException();
            }
            LOG.info("Node {} has taken over as the controller", successor.nodeId());
        } catch (IOException | ExecutionException | TimeoutException e) {
            LOG.info("Node {} did not take over as the controller; the others will elect one", successor.nodeId());
            LOG.debug("The transfer failed", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() throws IOException {
        timer.shutdown();
        proposals.failAll("The node is stopping");
        submitter.shutdown();
        host.close();
    }
}
