package dev.headrace.server.network;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/** How a client port tells a node that has taken it for a peer port. */
public final class WrongPort {
    /** "HRPL", which follows the size of a peer's first message. No Kafka API has such a key. */
    public static final int PEER_GREETING = 0x4852504c;
    /** "HRWP", the whole of the message that answers it. */
    public static final int ANSWER = 0x48525750;

    private WrongPort() {}

    static boolean isPeerGreeting(ByteBuf first) {
        return first.readableBytes() >= 2 * Integer.BYTES
                && first.getInt(first.readerIndex() + Integer.BYTES) == PEER_GREETING;
    }

    static ByteBuf answer() {
        return Unpooled.copyInt(Integer.BYTES, ANSWER);
    }
}
