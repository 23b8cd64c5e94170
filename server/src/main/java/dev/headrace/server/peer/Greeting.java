package dev.headrace.server.peer;

import dev.headrace.protocol.Text;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Service;
import dev.headrace.server.network.WrongPort;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.CorruptedFrameException;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * The first message of each end of a link; the one that dialled speaks first. Its layout is the same in every version
 * of the peer protocol, except that a later one may add fields at the end.
 *
 * @param service as on the wire, since a later release may know more of them
 */
record Greeting(byte service, short lowestVersion, short highestVersion, int nodeId, String clusterId) {
    static final int MAX_BYTES = 1024;
    static final short LOWEST_VERSION = 1;
    static final short HIGHEST_VERSION = 1;

    private static final int MAGIC = WrongPort.PEER_GREETING;
    private static final int FIXED_BYTES = 14;

    static Greeting read(ByteBuf in) {
        if (in.readableBytes() < FIXED_BYTES || in.readInt() != MAGIC) {
            throw new CorruptedFrameException("it does not speak Headrace's peer protocol");
        }
        byte service = in.readByte();
        short lowest = in.readShort();
        short highest = in.readShort();
        int nodeId = in.readInt();
        int idBytes = in.readUnsignedByte();
        if (idBytes > in.readableBytes()) {
            throw new CorruptedFrameException("its greeting is cut short");
        }
        String clusterId = in.readCharSequence(idBytes, StandardCharsets.UTF_8).toString();
        return new Greeting(service, lowest, highest, nodeId, clusterId);
    }

    ByteBuf encode() {
        byte[] id = clusterId.getBytes(StandardCharsets.UTF_8);
        return Unpooled.wrappedBuffer(new byte[FIXED_BYTES + id.length])
                .clear()
                .writeInt(MAGIC)
                .writeByte(service)
                .writeShort(lowestVersion)
                .writeShort(highestVersion)
                .writeInt(nodeId)
                .writeByte(id.length)
                .writeBytes(id);
    }

    /** Why the two ends cannot work together, or null. Both come to the same answer. */
    @Nullable
    String whyRejects(Greeting other) {
        if (sharedVersion(other) < Math.max(lowestVersion, other.lowestVersion)) {
            return "it speaks versions " + other.lowestVersion + " to " + other.highestVersion
                    + " of the peer protocol, and this node " + lowestVersion + " to " + highestVersion
                    + "; run releases that share one";
        }
        // Forming is how a node finds out whose the other is.
        if (service != Service.FORMING.code() && !clusterId.equals(other.clusterId)) {
            return "it belongs to " + other.cluster() + ", and this node to " + cluster()
                    + "; check --seeds, --join and --data-dir on both";
        }
        return null;
    }

    /** What this end learns from the other's greeting. */
    Hello hear(Greeting other) {
        return new Hello(other.clusterId, other.nodeId, sharedVersion(other));
    }

    private short sharedVersion(Greeting other) {
        return (short) Math.min(highestVersion, other.highestVersion);
    }

    private String cluster() {
        return clusterId.isEmpty() ? "no cluster" : "the cluster " + Text.quote(clusterId);
    }
}
