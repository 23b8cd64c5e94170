package dev.headrace.server.network;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import org.jspecify.annotations.Nullable;

/** Tells Netty where to read a socket to: into the unfinished frame if there is one, which saves copying it there. */
final class ReadBuffers extends DefaultMaxMessagesRecvByteBufAllocator {
    private final FrameBudget budget;
    private @Nullable FrameReader frames;

    ReadBuffers(FrameBudget budget) {
        this.budget = budget;
    }

    /** Only for a connection whose bytes reach the reader as the socket gave them. */
    void readInto(FrameReader frames) {
        this.frames = frames;
    }

    @Override
    @SuppressWarnings("deprecation") // The method to override returns the deprecated supertype of every handle.
    public Handle newHandle() {
        return new MaxMessageHandle() {
            @Override
            public ByteBuf allocate(ByteBufAllocator allocator) {
                ByteBuf target = frames == null ? null : frames.readTarget();
                return target == null ? allocator.ioBuffer(guess()) : target.retain();
            }

            @Override
            public int guess() {
                return budget.firstReadBytes();
            }
        };
    }
}
