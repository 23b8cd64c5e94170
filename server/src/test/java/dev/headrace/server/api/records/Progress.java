package dev.headrace.server.api.records;

import dev.headrace.protocol.Requests;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.frames.RequestFrame;
import dev.headrace.server.api.PipelinedHandler;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/** What has become of one Produce request. */
final class Progress implements PipelinedHandler.Ticket {
    private final ByteBuf frame;
    Runnable timeout;
    boolean admitted;
    boolean settled;
    Object outcome;

    Progress(ByteBuf frame) {
        this.frame = frame;
    }

    static Progress of(
            PipelinedHandler.Lane<ProduceRequestData> connection,
            ProduceRequestData request,
            int version,
            Scheduler loop) {
        ByteBuf sent = Requests.frame(request, version, 1).skipBytes(Integer.BYTES);
        var frame = new RequestFrame(ByteBufAllocator.DEFAULT.directBuffer().writeBytes(sent));
        var progress = new Progress(frame.bytes());
        connection.start((ProduceRequestData) frame.readBody(), frame, Calls.of(version, loop), progress);
        return progress;
    }

    @Override
    public void onTimeout(long timeoutMs, Runnable action) {
        timeout = action;
    }

    @Override
    public void admit() {
        admitted = true;
        frame.release();
    }

    @Override
    public void reply(ApiMessage reply) {
        outcome = outcome == null ? reply : outcome;
    }

    @Override
    public void finishSilently() {
        outcome = "silence";
    }

    @Override
    public void hangUp(String reason) {
        outcome = "closed: " + reason;
    }

    @Override
    public void settle() {
        settled = true;
    }

    Errors error() {
        var topic = ((ProduceResponseData) outcome).responses().iterator().next();
        return Errors.forCode(topic.partitionResponses().get(0).errorCode());
    }
}
