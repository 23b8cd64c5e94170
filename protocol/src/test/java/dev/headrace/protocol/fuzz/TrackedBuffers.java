package dev.headrace.protocol.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledHeapByteBuf;
import java.util.ArrayList;
import java.util.List;

/** Knows of a leak at once. Even its direct buffers are on the heap, where a {@link Trial} counts them. */
public final class TrackedBuffers extends AbstractByteBufAllocator {
    private final List<ByteBuf> given = new ArrayList<>();

    public ByteBuf copyOf(byte[] bytes, int from, int to) {
        return heapBuffer(to - from).writeBytes(bytes, from, to - from);
    }

    public void assertAllReleased() {
        assertThat(given.stream().filter(buffer -> buffer.refCnt() > 0).count())
                .as("leaked buffers")
                .isZero();
    }

    @Override
    protected ByteBuf newHeapBuffer(int initialCapacity, int maxCapacity) {
        var buffer = new UnpooledHeapByteBuf(this, initialCapacity, maxCapacity);
        given.add(buffer);
        return buffer;
    }

    @Override
    protected ByteBuf newDirectBuffer(int initialCapacity, int maxCapacity) {
        return newHeapBuffer(initialCapacity, maxCapacity);
    }

    @Override
    public boolean isDirectBufferPooled() {
        return false;
    }
}
