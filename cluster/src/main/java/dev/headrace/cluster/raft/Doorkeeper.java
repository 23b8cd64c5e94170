package dev.headrace.cluster.raft;

import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.jspecify.annotations.Nullable;

/**
 * Turns away the Raft requests that this node must not answer. Ratis never checks whom a request is for, so a node at
 * a dead voter's address would acknowledge entries in that voter's name, and be counted twice.
 *
 * @param voting runs the answering of a candidate
 */
record Doorkeeper(RaftGroupId group, RaftPeerId self, Roster roster, Consumer<Runnable> voting)
        implements ServerInterceptor {
    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        return new SimpleForwardingServerCallListener<>(next.startCall(call, headers)) {
            private boolean refused;
            private boolean asksForVote;

            @Override
            public void onMessage(Q message) {
                if (refused) {
                    return;
                }
                String objection = objectionTo(message);
                if (objection == null) {
                    asksForVote = message instanceof RequestVoteRequestProto;
                    super.onMessage(message);
                } else {
                    refused = true;
                    // To the sender this is a peer that is down, which it is.
                    call.close(Status.UNAVAILABLE.withDescription(objection), new Metadata());
                }
            }

            @Override
            public void onHalfClose() {
                // gRPC answers a single request here.
                if (asksForVote) {
                    voting.accept(super::onHalfClose);
                } else if (!refused) {
                    super.onHalfClose();
                }
            }
        };
    }

    private @Nullable String objectionTo(Object message) {
        if (message instanceof AppendEntriesRequestProto append) {
            return ifMisdirected(append.getServerRequest());
        } else if (message instanceof InstallSnapshotRequestProto snapshot) {
            return ifMisdirected(snapshot.getServerRequest());
        } else if (message instanceof StartLeaderElectionRequestProto handOver) {
            return ifMisdirected(handOver.getServerRequest());
        } else if (message instanceof RequestVoteRequestProto vote) {
            return roster.hasDeparted(RaftPeerId.valueOf(vote.getServerRequest().getRequestorId()))
                    ? "the candidate has left the cluster"
                    : ifMisdirected(vote.getServerRequest());
        }
        return null;
    }

    private @Nullable String ifMisdirected(RaftRpcRequestProto request) {
        if (!request.getRaftGroupId().getId().equals(group.toByteString())) {
            return "a node of another cluster is at this address";
        }
        return request.getReplyId().equals(self.toByteString()) ? null : "another node is at this address";
    }
}
