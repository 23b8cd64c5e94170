package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.format.ImageFormat;
import java.util.List;

/**
 * What a node that joined a cluster was told as it was admitted. It is on disk before the node's metadata log starts,
 * and stands in for that log until it has caught up.
 *
 * @param members all the nodes that there were, this one among them
 * @param via the addresses on its command line
 */
public record Ticket(int nodeId, List<ClusterNode> members, List<Endpoint> via) {
    /** "HRTK". */
    private static final int MAGIC = 0x4852544b;

    private static final int VERSION = 1;

    public byte[] encode() {
        return new Encoder(MAGIC, VERSION)
                .int32(nodeId)
                .list(members, ImageFormat::writeNode)
                .list(via, ImageFormat::writeEndpoint)
                .finish();
    }

    public static Ticket decode(byte[] bytes) throws FormatException {
        return Decoder.decode(
                bytes,
                MAGIC,
                VERSION,
                in -> new Ticket(in.int32(), in.list(ImageFormat::readNode), in.list(ImageFormat::readEndpoint)));
    }
}
