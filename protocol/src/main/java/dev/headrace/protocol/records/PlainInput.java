package dev.headrace.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/** Uncompressed records, read where they lie. One instance serves batch after batch. */
final class PlainInput extends RecordInput {
    private ByteBuf buffer = Unpooled.EMPTY_BUFFER;
    private int start;
    private int next;
    private int end;

    void point(ByteBuf buffer, int start, int end) {
        this.buffer = buffer;
        this.start = start;
        this.next = start;
        this.end = end;
    }

    void forget() {
        point(Unpooled.EMPTY_BUFFER, 0, 0);
    }

    @Override
    byte readByte() {
        if (next == end) {
            throw endedEarly();
        }
        return buffer.getByte(next++);
    }

    @Override
    void skip(int count) {
        if (count > end - next) {
            throw endedEarly();
        }
        next += count;
    }

    @Override
    long position() {
        return (long) next - start;
    }

    @Override
    boolean atEnd() {
        return next == end;
    }
}
