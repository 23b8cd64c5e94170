package dev.headrace.server.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.Semaphore;

/** The bodies that one connection holds, counted against the room that all share. Its event loop owns it. */
final class Bodies {
    /** For all the connections of a port, from a body's first byte until its reply. Beyond it the reply is 429. */
    static final int MAX_HELD_BYTES = 16 << 20;

    private final Semaphore room;
    private ByteArrayOutputStream arriving = new ByteArrayOutputStream(0);
    private int heldBytes;

    Bodies(Semaphore room) {
        this.room = room;
    }

    /** Copies the next part of the body that is arriving, or says that there is no room. */
    boolean add(ByteBuf part) {
        if (!room.tryAcquire(part.readableBytes())) {
            return false;
        }
        heldBytes += part.readableBytes();
        arriving.writeBytes(ByteBufUtil.getBytes(part));
        return true;
    }

    /** What has arrived. It still counts until it is released. */
    byte[] take() {
        byte[] body = arriving.toByteArray();
        arriving = new ByteArrayOutputStream(0);
        return body;
    }

    void release(int sizeBytes) {
        // A reply may come after the connection's end, which has released everything.
        int released = Math.min(sizeBytes, heldBytes);
        heldBytes -= released;
        room.release(released);
    }

    void releaseAll() {
        release(heldBytes);
    }
}
