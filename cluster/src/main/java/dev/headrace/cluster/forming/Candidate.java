package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** A node as this start finds it: its directory, its release and its command line. */
public record Candidate(
        Uuid directoryId, @Nullable String rack, NodeAddresses addresses, FormatLevels formatLevels, Terms terms) {

    /**
     * The cluster that a node would form.
     *
     * @param seeds as given; none for a node that forms a cluster alone
     * @param settings the cluster-wide ones that were given, normalized
     */
    public record Terms(String clusterName, List<Endpoint> seeds, Map<String, String> settings) {}

    /** The node before it has registered. */
    public ClusterNode asNode(int id) {
        return new ClusterNode(id, 0, directoryId, rack, addresses, formatLevels);
    }

    void write(Encoder out) {
        out.uuid(directoryId).string(rack == null ? "" : rack).map(addresses.clients(), Candidate::writeEndpoint);
        writeEndpoint(out, addresses.peer());
        writeEndpoint(out, addresses.raft());
        out.int32(formatLevels.lowest()).int32(formatLevels.highest());
        out.string(terms.clusterName())
                .list(terms.seeds(), Candidate::writeEndpoint)
                .strings(terms.settings());
    }

    static Candidate read(Decoder in) throws FormatException {
        Uuid directoryId = in.uuid();
        String rack = in.string();
        return new Candidate(
                directoryId,
                rack.isEmpty() ? null : rack,
                new NodeAddresses(in.map(Candidate::readEndpoint), readEndpoint(in), readEndpoint(in)),
                new FormatLevels(in.int32(), in.int32()),
                new Terms(in.string(), in.list(Candidate::readEndpoint), in.strings()));
    }

    private static void writeEndpoint(Encoder out, Endpoint endpoint) {
        out.string(endpoint.host()).int32(endpoint.port());
    }

    private static Endpoint readEndpoint(Decoder in) throws FormatException {
        return new Endpoint(in.string(), in.int32());
    }
}
