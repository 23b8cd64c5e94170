package dev.headrace.server.network;

import dev.headrace.cluster.NodeAddresses;
import dev.headrace.server.api.Caller;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.AttributeKey;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

/** What a connection has shown of itself before its first request, be that Kafka or HTTP. */
public final class Origin {
    static final AttributeKey<String> LISTENER = AttributeKey.valueOf(Origin.class, "listener");
    static final AttributeKey<KafkaPrincipal> CERTIFIED = AttributeKey.valueOf(Origin.class, "certified");

    private Origin() {}

    /** Its principal is the one that a client certificate names, or else anonymous. */
    public static Caller caller(Channel channel) {
        InetAddress from = channel.remoteAddress() instanceof InetSocketAddress socket
                ? socket.getAddress()
                : InetAddress.getLoopbackAddress();
        return new Caller(
                Objects.requireNonNullElse(channel.attr(CERTIFIED).get(), KafkaPrincipal.ANONYMOUS),
                from,
                Objects.requireNonNullElse(channel.attr(LISTENER).get(), NodeAddresses.DEFAULT_LISTENER));
    }

    public static boolean isEncrypted(Channel channel) {
        return channel.pipeline().get(SslHandler.class) != null;
    }
}
