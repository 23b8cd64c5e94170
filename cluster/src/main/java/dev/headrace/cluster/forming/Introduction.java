package dev.headrace.cluster.forming;

import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The one message of the forming service: what a node tells whoever opens a link to it.
 *
 * @param found the directories that have answered at its seeds' addresses
 * @param founding of the cluster that it belongs to, already on its disk; null while it has none
 */
record Introduction(
        Candidate candidate, List<Uuid> found, @Nullable Founding founding) {
    /** "HRIN". */
    private static final int MAGIC = 0x4852494e;

    private static final int VERSION = 1;

    Uuid directoryId() {
        return candidate.directoryId();
    }

    boolean foundAll() {
        return found.size() == candidate.terms().seeds().size();
    }

    byte[] encode() {
        var out = new Encoder(MAGIC, VERSION);
        candidate.write(out);
        out.list(found, Encoder::uuid).bool(founding != null);
        if (founding != null) {
            out.bytes(founding.encode());
        }
        return out.finish();
    }

    static Introduction decode(byte[] bytes) throws FormatException {
        return Decoder.decode(
                bytes,
                MAGIC,
                VERSION,
                in -> new Introduction(
                        Candidate.read(in), in.list(Decoder::uuid), in.bool() ? Founding.decode(in.bytes()) : null));
    }
}
