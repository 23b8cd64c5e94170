package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.format.ImageFormat;

/** The first of the forming service's two messages: who asks, and what for. An {@link Introduction} answers it. */
record Call(Candidate caller, Purpose purpose) {
    /** "HRCA". */
    private static final int MAGIC = 0x48524341;

    private static final int VERSION = 1;

    private static final int ASKING = 1;
    private static final int JOINING = 2;
    private static final int RETURNING = 3;
    private static final int MISSING = 4;

    /** Why a node calls. */
    sealed interface Purpose {}

    /** It only wants to know who is there, and what that node knows of the caller. */
    record Asking() implements Purpose {}

    /** It is empty, and wants a place in this cluster and no other. */
    record Joining(String clusterId) implements Purpose {}

    /** It is a member that has started, perhaps at a new address, and has made sure that it is no copy. */
    record Returning(String clusterId) implements Purpose {}

    /**
     * It is a running member, and this is the member that its cluster has at the address that it called.
     *
     * @param ranAtMs a time at which that member still had its data directory
     */
    record Missing(String clusterName, ClusterNode member, long ranAtMs) implements Purpose {}

    byte[] encode() {
        var out = new Encoder(MAGIC, VERSION);
        caller.write(out);
        if (purpose instanceof Joining joining) {
            out.int32(JOINING).string(joining.clusterId());
        } else if (purpose instanceof Returning returning) {
            out.int32(RETURNING).string(returning.clusterId());
        } else if (purpose instanceof Missing missing) {
            ImageFormat.writeNode(out.int32(MISSING).string(missing.clusterName()), missing.member());
            out.int64(missing.ranAtMs());
        } else {
            out.int32(ASKING);
        }
        return out.finish();
    }

    static Call decode(byte[] bytes) throws FormatException {
        return Decoder.decode(bytes, MAGIC, VERSION, in -> new Call(Candidate.read(in), readPurpose(in)));
    }

    private static Purpose readPurpose(Decoder in) throws FormatException {
        int tag = in.int32();
        return switch (tag) {
            case ASKING -> new Asking();
            case JOINING -> new Joining(in.string());
            case RETURNING -> new Returning(in.string());
            case MISSING -> new Missing(in.string(), ImageFormat.readNode(in), in.int64());
            default -> throw FormatException.newer("purpose " + tag + " is unknown to this one");
        };
    }
}
