package dev.headrace.replication.simulation;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds leaks without Netty's detector, which is too slow for many seeds. It knows the buffers that it hands to the
 * nodes, and those that they allocate themselves too if the allocator does not pool.
 */
final class Buffers {
    private final List<ByteBuf> handedOut = new ArrayList<>();
    private final long allocatedAtStart = allocatedBytes();

    ByteBuf wrap(byte[] bytes) {
        ByteBuf buffer = Unpooled.wrappedBuffer(bytes);
        if (bytes.length > 0) {
            handedOut.add(buffer);
        }
        return buffer;
    }

    void checkAllReleased(World world) {
        long held = handedOut.stream().filter(buffer -> buffer.refCnt() > 0).count();
        long allocated = allocatedBytes() - allocatedAtStart;
        if (held > 0 || allocated > 0) {
            world.fail("Buffers leak: %d that were received, and %d bytes that were allocated", held, allocated);
        }
    }

    private static long allocatedBytes() {
        return ByteBufAllocator.DEFAULT instanceof UnpooledByteBufAllocator unpooled
                ? unpooled.metric().usedDirectMemory() + unpooled.metric().usedHeapMemory()
                : 0;
    }
}
