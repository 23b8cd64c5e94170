package dev.headrace.server.api;

import java.net.InetAddress;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

/**
 * Who is at the other end of a connection.
 *
 * @param listener the name of the listener that accepted it; replies name other nodes by their address on that one
 */
public record Caller(KafkaPrincipal principal, InetAddress address, String listener) {}
