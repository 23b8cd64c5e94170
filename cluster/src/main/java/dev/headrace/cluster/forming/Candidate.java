package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.format.ImageFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A node as this start finds it: its directory, its release and its command line.
 *
 * @param runId random for each start, which tells a node from one that runs on a copy of its directory
 */
public record Candidate(
        Uuid directoryId,
        Uuid runId,
        @Nullable String rack,
        NodeAddresses addresses,
        FormatLevels formatLevels,
        Terms terms) {

    /**
     * The cluster that a node would form or join. A node with neither list forms one alone.
     *
     * @param seeds as given
     * @param join as given; none if there are seeds
     * @param settings the cluster-wide ones that were given, normalized
     */
    public record Terms(String clusterName, List<Endpoint> seeds, List<Endpoint> join, Map<String, String> settings) {
        /** The addresses on the command line. */
        List<Endpoint> listed() {
            return join.isEmpty() ? seeds : join;
        }

        /** The option that gave them. */
        String option() {
            return join.isEmpty() ? "--seeds" : "--join";
        }

        /** Whether an empty node would form a cluster with no other. */
        boolean isAlone() {
            return join.isEmpty() && seeds.size() <= 1;
        }
    }

    /** The node before it has registered. */
    public ClusterNode asNode(int id) {
        return new ClusterNode(id, 0, directoryId, rack, addresses, formatLevels);
    }

    void write(Encoder out) {
        ImageFormat.writePlace(out.uuid(directoryId).uuid(runId), rack, addresses);
        out.int32(formatLevels.lowest()).int32(formatLevels.highest());
        out.string(terms.clusterName())
                .list(terms.seeds(), ImageFormat::writeEndpoint)
                .list(terms.join(), ImageFormat::writeEndpoint)
                .strings(terms.settings());
    }

    static Candidate read(Decoder in) throws FormatException {
        return new Candidate(
                in.uuid(),
                in.uuid(),
                ImageFormat.readRack(in),
                ImageFormat.readAddresses(in),
                new FormatLevels(in.int32(), in.int32()),
                new Terms(
                        in.string(),
                        in.list(ImageFormat::readEndpoint),
                        in.list(ImageFormat::readEndpoint),
                        in.strings()));
    }
}
