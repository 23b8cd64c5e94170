package dev.headrace.server.browse;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.frames.RequestFrame;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Caller;
import dev.headrace.server.api.PipelinedHandler;
import dev.headrace.server.calls.CallFormat;
import dev.headrace.server.calls.Procedure;
import dev.headrace.server.groups.Coordinators.Here;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.utils.Utils;

/**
 * Writes single records. Each goes to its partition's leader as a Produce request in its caller's name, so it meets every
 * check that a client's would. Any thread may call it.
 */
public final class Appends {
    private static final short VERSION = 13;
    private static final short ACKS_ALL = -1;
    private static final int TIMEOUT_MS = 15_000;

    private record Result(Errors error, String message, long offset, long appendedAtMs) {
        static Result read(Decoder in) throws FormatException {
            return new Result(Errors.forCode((short) in.int32()), in.string(), in.int64(), in.int64());
        }
    }

    private record Question(Caller caller, ByteBuffer frame) {
        static Question read(Decoder in) throws FormatException {
            var caller = new Caller(new KafkaPrincipal(in.string(), in.string()), addressOf(in.bytes()), in.string());
            byte[] frame = in.bytes();
            if (!isOneAppend(new RequestFrame(Unpooled.wrappedBuffer(frame)))) {
                throw FormatException.damaged("it is not a Produce to one partition with acks=all");
            }
            return new Question(caller, ByteBuffer.wrap(frame));
        }

        /** It is read once here, on the heap, so that a malformed one is refused before there is a buffer to release. */
        private static boolean isOneAppend(RequestFrame frame) {
            return frame.version() == VERSION
                    && frame.key() == ApiKeys.PRODUCE
                    && frame.readBody() instanceof ProduceRequestData request
                    && request.acks() == ACKS_ALL
                    && request.transactionalId() == null
                    && request.topicData().size() == 1
                    && request.topicData().iterator().next().partitionData().size() == 1;
        }
    }

    private final Here here;
    private final PipelinedHandler<ProduceRequestData> produce;
    private final Scheduler loop;

    /** Requests are started on the loop. */
    public Appends(Here here, PipelinedHandler<ProduceRequestData> produce, Scheduler loop) {
        this.here = here;
        this.produce = produce;
        this.loop = loop;
        here.calls().serve(Procedure.APPEND, this::answer);
    }

    /** It fails with a {@link Refusal}. */
    CompletableFuture<RecordCalls.Written> write(PartitionId partition, SimpleRecord record, Caller caller) {
        ClusterImage image = here.cluster().image();
        PartitionState state = image.partition(partition);
        ClusterNode leader = state == null ? null : image.node(state.leader());
        if (leader == null) {
            throw new Refusal(
                    Errors.LEADER_NOT_AVAILABLE,
                    "Partition " + partition.index()
                            + " has no leader, so nothing was written. See 'headrace cluster status'.");
        }
        byte[] question = CallFormat.GENERAL
                .encoder()
                .string(caller.principal().getPrincipalType())
                .string(caller.principal().getName())
                .bytes(caller.address().getAddress())
                .string(caller.listener())
                .bytes(frameOf(partition, record))
                .finish();
        return (leader.id() == here.cluster().localNodeId()
                        ? answer(question)
                        : here.calls().call(leader, Procedure.APPEND, question))
                .handle((answer, failure) -> {
                    if (failure != null) {
                        throw uncertain(
                                Errors.REQUEST_TIMED_OUT, "Its leader, node " + leader.id() + ", did not answer.");
                    }
                    return written(partition.index(), record, CallFormat.GENERAL.decode(answer, Result::read));
                });
    }

    private static RecordCalls.Written written(int partition, SimpleRecord record, Result result) {
        Errors error = result.error();
        String message = result.message();
        return switch (error) {
            case NONE ->
                new RecordCalls.Written(
                        partition,
                        result.offset(),
                        result.appendedAtMs() < 0 ? record.timestamp() : result.appendedAtMs());
            case NOT_LEADER_OR_FOLLOWER ->
                throw uncertain(Errors.LEADER_NOT_AVAILABLE, "The partition's leader has changed.");
            case REQUEST_TIMED_OUT, NOT_ENOUGH_REPLICAS_AFTER_APPEND, KAFKA_STORAGE_ERROR ->
                throw uncertain(error, message);
            default -> throw new Refusal(error, message);
        };
    }

    private static Refusal uncertain(Errors error, String why) {
        return new Refusal(
                error,
                "The record may or may not have been written. " + why + " Look for it before you send it again.");
    }

    private static byte[] frameOf(PartitionId partition, SimpleRecord record) {
        var request = new ProduceRequestData().setAcks(ACKS_ALL).setTimeoutMs(TIMEOUT_MS);
        request.topicData()
                .add(new ProduceRequestData.TopicProduceData()
                        .setTopicId(partition.topicId())
                        .setPartitionData(List.of(new ProduceRequestData.PartitionProduceData()
                                .setIndex(partition.index())
                                .setRecords(MemoryRecords.withRecords(Compression.NONE, record)))));
        var header = new RequestHeader(ApiKeys.PRODUCE, VERSION, RecordApi.CLIENT_ID, 0);
        return Utils.toArray(RequestUtils.serialize(header.data(), header.headerVersion(), request, VERSION));
    }

    private CompletableFuture<byte[]> answer(byte[] question) {
        return completedFuture(question)
                .thenComposeAsync(same -> start(CallFormat.GENERAL.decode(same, Question::read)), loop)
                .thenApply(Appends::outcomeOf);
    }

    private CompletableFuture<ProduceResponseData> start(Question question) {
        ByteBuffer bytes = question.frame();
        var frame = new RequestFrame(
                ByteBufAllocator.DEFAULT.directBuffer(bytes.remaining()).writeBytes(bytes));
        var ticket = new OneReply(frame, loop);
        var call = new Call(VERSION, RecordApi.CLIENT_ID, question.caller(), loop, -1, Runnable::run);
        produce.openLane().start((ProduceRequestData) frame.readBody(), frame, call, ticket);
        return ticket.reply;
    }

    private static InetAddress addressOf(byte[] bytes) {
        try {
            return InetAddress.getByAddress(bytes);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("A call has a malformed address", e);
        }
    }

    private static byte[] outcomeOf(ProduceResponseData reply) {
        ProduceResponseData.PartitionProduceResponse result =
                reply.responses().iterator().next().partitionResponses().get(0);
        // Of the whole batch it says only that some record was at fault.
        String message = result.recordErrors().isEmpty()
                ? result.errorMessage()
                : result.recordErrors().get(0).batchIndexErrorMessage();
        return CallFormat.GENERAL
                .encoder()
                .int32(result.errorCode())
                .string(requireNonNullElse(
                        message, Errors.forCode(result.errorCode()).message()))
                .int64(result.baseOffset())
                .int64(result.logAppendTimeMs())
                .finish();
    }

    /** Stands in for a connection. It releases the frame. */
    private static final class OneReply implements PipelinedHandler.Ticket {
        final CompletableFuture<ProduceResponseData> reply = new CompletableFuture<>();
        private final RequestFrame frame;
        private final Scheduler loop;

        OneReply(RequestFrame frame, Scheduler loop) {
            this.frame = frame;
            this.loop = loop;
        }

        @Override
        public void onTimeout(long timeoutMs, Runnable action) {
            Scheduler.Timer timer = loop.schedule(timeoutMs, action);
            var unused = reply.whenComplete((outcome, failure) -> timer.cancel());
        }

        @Override
        public void admit() {
            frame.bytes().release();
        }

        @Override
        public void reply(ApiMessage message) {
            reply.complete((ProduceResponseData) message);
        }

        @Override
        public void finishSilently() {
            hangUp("a request with acks=all got no reply");
        }

        @Override
        public void hangUp(String reason) {
            reply.completeExceptionally(new IOException(reason));
        }

        @Override
        public void settle() {
            // Its bytes were counted as an HTTP body.
        }
    }
}
