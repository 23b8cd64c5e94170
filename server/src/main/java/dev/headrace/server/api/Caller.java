package dev.headrace.server.api;

import dev.headrace.cluster.Actor;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

/**
 * Who is at the other end of a connection.
 *
 * @param listener the name of the listener that accepted it; replies name other nodes by their address on that one
 */
public record Caller(KafkaPrincipal principal, InetAddress address, String listener) {
    public Actor using(String client) {
        return new Actor(principal.toString(), NetUtil.toAddressString(address), client);
    }
}
