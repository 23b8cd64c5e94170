package dev.headrace.cluster;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Where a node is reached.
 *
 * @param clients what clients are told, by the name of the listener that they came through
 */
public record NodeAddresses(Map<String, Endpoint> clients, Endpoint peer, Endpoint raft) {
    public static final String DEFAULT_LISTENER = "default";

    public NodeAddresses {
        clients = Collections.unmodifiableSortedMap(new TreeMap<>(clients));
    }

    /** Those for clients come first. */
    public List<Endpoint> all() {
        return Stream.concat(clients.values().stream(), Stream.of(peer, raft)).toList();
    }

    /** The addresses of a node with only the default listener. */
    public static NodeAddresses of(Endpoint client, Endpoint peer, Endpoint raft) {
        return new NodeAddresses(Map.of(DEFAULT_LISTENER, client), peer, raft);
    }
}
