package dev.headrace.cluster.forming;

import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.format.ImageFormat;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A node's answer to a {@link Call}.
 *
 * @param found the directories that have answered at its seeds' addresses
 * @param founding of the cluster that it belongs to, already on its disk; null while it has none
 */
record Introduction(
        Candidate candidate, List<Uuid> found, @Nullable Founding founding, Verdict verdict) {
    /** "HRIN". */
    private static final int MAGIC = 0x4852494e;

    private static final int VERSION = 1;

    private static final int PENDING = 1;
    private static final int REFUSED = 2;
    private static final int ADMITTED = 3;
    private static final int KNOWN = 4;
    private static final int DEPARTED = 5;

    Uuid directoryId() {
        return candidate.directoryId();
    }

    boolean foundAll() {
        return found.size() == candidate.terms().seeds().size();
    }

    boolean isIn(String clusterId) {
        return founding != null && founding.clusterId().equals(clusterId);
    }

    byte[] encode() {
        var out = new Encoder(MAGIC, VERSION);
        candidate.write(out);
        out.list(found, Encoder::uuid).bool(founding != null);
        if (founding != null) {
            out.bytes(founding.encode());
        }
        writeVerdict(out);
        return out.finish();
    }

    private void writeVerdict(Encoder out) {
        if (verdict instanceof Verdict.Pending pending) {
            out.int32(PENDING).string(pending.why());
        } else if (verdict instanceof Verdict.Refused refused) {
            out.int32(REFUSED).string(refused.why());
        } else if (verdict instanceof Verdict.Admitted admitted) {
            out.int32(ADMITTED).list(admitted.members(), ImageFormat::writeNode);
        } else if (verdict instanceof Verdict.Known known) {
            ImageFormat.writeNode(out.int32(KNOWN), known.entry());
            Endpoint controller = known.controller();
            out.bool(controller != null);
            if (controller != null) {
                ImageFormat.writeEndpoint(out, controller);
            }
        } else if (verdict instanceof Verdict.Departed departed) {
            ImageFormat.writeDeparture(out.int32(DEPARTED), departed.departure());
        }
    }

    static Introduction decode(byte[] bytes) throws FormatException {
        return Decoder.decode(
                bytes,
                MAGIC,
                VERSION,
                in -> new Introduction(
                        Candidate.read(in),
                        in.list(Decoder::uuid),
                        in.bool() ? Founding.decode(in.bytes()) : null,
                        readVerdict(in)));
    }

    private static Verdict readVerdict(Decoder in) throws FormatException {
        int tag = in.int32();
        return switch (tag) {
            case PENDING -> new Verdict.Pending(in.string());
            case REFUSED -> new Verdict.Refused(in.string());
            case ADMITTED -> new Verdict.Admitted(in.list(ImageFormat::readNode));
            case KNOWN -> new Verdict.Known(ImageFormat.readNode(in), in.bool() ? ImageFormat.readEndpoint(in) : null);
            case DEPARTED -> new Verdict.Departed(ImageFormat.readDeparture(in));
            default -> throw FormatException.newer("verdict " + tag + " is unknown to this one");
        };
    }
}
