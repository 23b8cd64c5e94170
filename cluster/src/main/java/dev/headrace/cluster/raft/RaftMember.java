package dev.headrace.cluster.raft;

import dev.headrace.cluster.Command;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.format.CommandFormat;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.StateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's Ratis server, and the way into its log. Any thread may call it. */
final class RaftMember implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(RaftMember.class);
    private static final RaftGroupId GROUP_ID = RaftGroupId.valueOf(RaftLayout.GROUP_ID);
    private static final long RETRY_DELAY_MS = 50;

    private final RaftServer server;
    private final Proposals proposals;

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

    private final Executor retrier =
            CompletableFuture.delayedExecutor(RETRY_DELAY_MS, TimeUnit.MILLISECONDS, submitter);

    private RaftMember(RaftServer server, Proposals proposals) {
        this.server = server;
        this.proposals = proposals;
    }

    /** An emptied directory gets a new id, so it can never vote in its old name. */
    static RaftPeerId peerId(Uuid directoryId) {
        return RaftPeerId.valueOf(directoryId.toString());
    }

    /** Starts as the group's only voter, unless the log says otherwise. */
    static RaftMember start(
            RaftLayout layout,
            Uuid directoryId,
            RaftCluster.Options options,
            StateMachine stateMachine,
            Proposals proposals)
            throws IOException {
        RatisSettings.forbidExit();
        RaftPeer self = RaftPeer.newBuilder()
                .setId(peerId(directoryId))
                .setAddress(options.addresses().raft().toString())
                .build();
        RaftServer server = null;
        try {
            server = RaftServer.newBuilder()
                    .setServerId(self.getId())
                    .setGroup(RaftGroup.valueOf(GROUP_ID, self))
                    .setOption(RaftStorage.StartupOption.RECOVER)
                    .setProperties(RatisSettings.of(layout, options.raftBind()))
                    .setStateMachine(stateMachine)
                    .build();
            server.start();
            return new RaftMember(server, proposals);
        } catch (IOException | RuntimeException e) {
            if (server != null) {
                server.close();
            }
            // Something may have taken the port since it was checked.
            checkCanBind(options.raftBind());
            throw new IOException(
                    "Cannot open the metadata log in "
                            + Text.quote(layout.root().toString()) + ": "
                            + Text.escape(rootCause(e).toString()),
                    e);
        }
    }

    /** Ratis binds last, after an election has written to the log, and reports a failure with a stack trace. */
    static void checkCanBind(Endpoint bind) throws IOException {
        try (var probe = new ServerSocket()) {
            probe.bind(new InetSocketAddress(bind.host(), bind.port()));
        } catch (IOException e) {
            throw new IOException(
                    "Cannot listen on " + Text.escape(bind.toString()) + " for Raft: " + e.getMessage()
                            + ". Stop whatever uses that port, or choose another with --raft-port",
                    e);
        }
    }

    private static Throwable rootCause(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause == null ? failure : rootCause(cause);
    }

    int port() {
        return server.getServerRpc().getInetSocketAddress().getPort();
    }

    <R> CompletableFuture<R> submit(Command<R> command) {
        byte[] bytes = CommandFormat.encode(command);
        if (bytes.length > RatisSettings.MAX_COMMAND_BYTES) {
            return CompletableFuture.failedFuture(new Refusal(
                    Errors.POLICY_VIOLATION,
                    "The change takes " + bytes.length + " bytes, and the limit for one is "
                            + RatisSettings.MAX_COMMAND_BYTES + "; split it up"));
        }
        Proposals.Proposal<R> proposal;
        try {
            proposal = proposals.add();
        } catch (Refusal refusal) {
            return CompletableFuture.failedFuture(refusal);
        }
        Message message = Message.valueOf(UnsafeByteOperations.unsafeWrap(bytes));
        CompletableFuture<R> reply = proposals.await(proposal);
        submitter.execute(() -> send(proposal, message));
        return reply;
    }

    /**
     * Keeps trying until the proposal is applied or runs out of time. Even a lone voter steps down after a long pause,
     * and leads again moments later. An attempt that was refused may still commit; commands are safe to repeat.
     */
    private void send(Proposals.Proposal<?> proposal, Message message) {
        if (proposal.reply().isDone()) {
            return;
        }
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(proposals.clientId())
                .setCallId(proposal.callId())
                .setServerId(server.getId())
                .setGroupId(GROUP_ID)
                .setMessage(message)
                .setType(RaftClientRequest.writeRequestType())
                .build();
        try {
            var unused = server.submitClientRequestAsync(request).whenComplete((reply, failure) -> {
                if (failure != null || !reply.isSuccess()) {
                    retry(proposal, message, failure != null ? failure : reply.getException());
                }
            });
        } catch (IOException | RuntimeException e) {
            retry(proposal, message, e);
        }
    }

    private void retry(Proposals.Proposal<?> proposal, Message message, Throwable cause) {
        LOG.debug("Ratis did not take metadata change {}; trying again", proposal.callId(), cause);
        retrier.execute(() -> send(proposal, message));
    }

    @Override
    public void close() throws IOException {
        proposals.failAll("The node is stopping");
        submitter.shutdown();
        server.close();
    }
}
