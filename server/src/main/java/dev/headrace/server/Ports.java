package dev.headrace.server;

import dev.headrace.server.listeners.Listener;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A node's ports. In a configuration, 0 stands for any free one.
 *
 * @param ops the port with only health and metrics, or null for none
 * @param further those of the listeners besides the default one, by name, once they are bound
 */
public record Ports(
        int client, int peer, int raft, @Nullable Integer ops, Map<String, Integer> further) {
    public Ports(int client, int peer, int raft, @Nullable Integer ops) {
        this(client, peer, raft, ops, Map.of());
    }

    int of(Listener listener) {
        return listener.isDefault() ? client : Objects.requireNonNull(further.get(listener.name()));
    }
}
