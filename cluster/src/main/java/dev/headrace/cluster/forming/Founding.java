package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.command.FormCluster;
import dev.headrace.cluster.format.CommandFormat;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The decision to form a cluster. It names the directory of every seed, and each stores it before its first vote.
 *
 * @param command the first that the cluster commits
 * @param voters how many of the founders, counting from the first, vote at the start; the others listen
 */
public record Founding(FormCluster command, int voters) {
    /** "HRFO". */
    private static final int MAGIC = 0x4852464f;

    private static final int VERSION = 1;
    private static final int MAX_VOTERS = 5;

    public static Founding of(FormCluster command) {
        return new Founding(command, votersAmong(command.founders().size()));
    }

    /** An even voter would raise the majority and let the cluster survive no further failure. */
    public static int votersAmong(int nodes) {
        return Math.max(1, Math.min(MAX_VOTERS, nodes % 2 == 0 ? nodes - 1 : nodes));
    }

    public String clusterId() {
        return command.clusterId();
    }

    public @Nullable ClusterNode founderWith(Uuid directoryId) {
        return command.founders().stream()
                .filter(founder -> founder.directoryId().equals(directoryId))
                .findAny()
                .orElse(null);
    }

    public boolean votes(int nodeId) {
        return command.founders().stream().limit(voters).anyMatch(founder -> founder.id() == nodeId);
    }

    public byte[] encode() {
        return new Encoder(MAGIC, VERSION)
                .int32(voters)
                .bytes(CommandFormat.encode(command))
                .finish();
    }

    public static Founding decode(byte[] bytes) throws FormatException {
        return Decoder.decode(bytes, MAGIC, VERSION, in -> {
            int voters = in.int32();
            if (CommandFormat.decode(in.bytes()) instanceof FormCluster command) {
                return new Founding(command, voters);
            }
            throw FormatException.damaged("it holds another command");
        });
    }
}
