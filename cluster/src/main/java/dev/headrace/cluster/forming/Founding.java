package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.command.FormCluster;
import dev.headrace.cluster.format.CommandFormat;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The decision to form a cluster. It names the directory of every seed, and each stores it before its first vote.
 *
 * @param command the first that the cluster commits
 * @param voters how many of the founders, counting from the first, vote at the start; the others listen
 * @param predecessors the clusters from which this one was recovered, the earliest first
 */
public record Founding(FormCluster command, int voters, List<Predecessor> predecessors) {
    /** A cluster that was recovered, and the last entry of its log that the survivor had. */
    public record Predecessor(String clusterId, long lastIndex) {}

    /** "HRFO". */
    private static final int MAGIC = 0x4852464f;

    private static final int VERSION = 1;
    private static final int MAX_VOTERS = 5;

    public static Founding of(FormCluster command) {
        return new Founding(command, votersAmong(command.founders().size()), List.of());
    }

    /** An even voter would raise the majority and let the cluster survive no further failure. */
    public static int votersAmong(int nodes) {
        return Math.max(1, Math.min(MAX_VOTERS, nodes % 2 == 0 ? nodes - 1 : nodes));
    }

    /** The founding of a cluster that is recovered from this one. Its log starts with the image, not with a command. */
    public Founding succeededBy(ClusterImage image, ClusterNode survivor, long lastIndex) {
        var next = new FormCluster(
                image.clusterId(), image.clusterName(), image.formatLevel(), Map.of(), List.of(survivor), List.of());
        var last = new Predecessor(clusterId(), lastIndex);
        return new Founding(
                next, 1, Stream.concat(predecessors.stream(), Stream.of(last)).toList());
    }

    /** Null unless this cluster was recovered from that one, directly or not. */
    public @Nullable Predecessor predecessor(String clusterId) {
        return predecessors.stream()
                .filter(each -> each.clusterId().equals(clusterId))
                .findAny()
                .orElse(null);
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
                .list(predecessors, (out, each) -> out.string(each.clusterId()).int64(each.lastIndex()))
                .finish();
    }

    public static Founding decode(byte[] bytes) throws FormatException {
        return Decoder.decode(bytes, MAGIC, VERSION, in -> {
            int voters = in.int32();
            if (CommandFormat.decode(in.bytes()) instanceof FormCluster command) {
                return new Founding(command, voters, in.list(each -> new Predecessor(each.string(), each.int64())));
            }
            throw FormatException.damaged("it holds another command");
        });
    }
}
