package dev.headrace.cluster.forming;

import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.format.ImageFormat;
import java.util.List;
import org.apache.kafka.common.Uuid;

/**
 * All that a removed node keeps of its cluster: the way back into it. While a directory holds this it forms no cluster
 * and joins no other, whatever its command line.
 *
 * @param directoryId the one that was removed
 * @param peers the peer addresses of some of the members that stayed
 */
public record Removal(Uuid directoryId, String clusterId, List<Endpoint> peers) {
    /** "HRRM". */
    private static final int MAGIC = 0x4852524d;

    private static final int VERSION = 1;

    public byte[] encode() {
        return new Encoder(MAGIC, VERSION)
                .uuid(directoryId)
                .string(clusterId)
                .list(peers, ImageFormat::writeEndpoint)
                .finish();
    }

    public static Removal decode(byte[] bytes) throws FormatException {
        return Decoder.decode(
                bytes, MAGIC, VERSION, in -> new Removal(in.uuid(), in.string(), in.list(ImageFormat::readEndpoint)));
    }
}
