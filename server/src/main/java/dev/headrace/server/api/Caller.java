package dev.headrace.server.api;

import dev.headrace.cluster.Actor;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.acl.Rights;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

/**
 * Who is at the other end of a connection.
 *
 * @param listener the name of the listener that accepted it; replies name other nodes by their address on that one
 */
public record Caller(KafkaPrincipal principal, InetAddress address, String listener) {
    /** On a cluster that asks for no login this costs one look at the image. */
    public Rights rightsIn(ClusterImage image) {
        return image.logins().required()
                ? Rights.of(image, principal.toString(), address.getAddress())
                : Rights.UNLIMITED;
    }

    public Actor using(String client) {
        return new Actor(principal.toString(), NetUtil.toAddressString(address), client);
    }
}
