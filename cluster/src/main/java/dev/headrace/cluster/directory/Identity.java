package dev.headrace.cluster.directory;

import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Whose a data directory is. The format version of this file is that of the directory's layout.
 *
 * @param directoryId random, chosen when the directory was formatted
 * @param formattedAtMs when that was
 * @param membership null until the node has first become part of a cluster, and so before it has stored any record
 */
public record Identity(
        Uuid directoryId, long formattedAtMs, @Nullable Membership membership) {
    /** "HRID". */
    private static final int MAGIC = 0x48524944;

    private static final int VERSION = 1;

    /** A place in a cluster. Only a recovery changes it. */
    public record Membership(String clusterId, int nodeId) {}

    static Identity fresh() {
        return new Identity(Uuid.randomUuid(), System.currentTimeMillis(), null);
    }

    byte[] encode() {
        var out = new Encoder(MAGIC, VERSION)
                .uuid(directoryId)
                .int64(formattedAtMs)
                .bool(membership != null);
        if (membership != null) {
            out.string(membership.clusterId()).int32(membership.nodeId());
        }
        return out.finish();
    }

    static Identity decode(byte[] bytes) throws FormatException {
        return Decoder.decode(
                bytes,
                MAGIC,
                VERSION,
                in -> new Identity(in.uuid(), in.int64(), in.bool() ? new Membership(in.string(), in.int32()) : null));
    }
}
