package dev.headrace.server;

import org.jspecify.annotations.Nullable;

/**
 * A node's ports. In a configuration, 0 stands for any free one.
 *
 * @param ops the port with only health and metrics, or null for none
 */
public record Ports(
        int client, int peer, int raft, @Nullable Integer ops) {}
