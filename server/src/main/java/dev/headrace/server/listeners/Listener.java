package dev.headrace.server.listeners;

import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.server.tls.TrustFile;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A port for clients. Those who come through it are told the other nodes' addresses on the listener of the same name.
 *
 * @param port 0 for any free one
 * @param advertised a port of 0 stands for the bound one
 * @param http whether it serves HTTP beside Kafka
 * @param tls null for plaintext
 */
public record Listener(
        String name,
        InetAddress bind,
        int port,
        Endpoint advertised,
        boolean http,
        @Nullable TlsOptions tls) {

    /** The files by which any of these judges clients' certificates. */
    public static List<TrustFile> clientAuthorities(List<Listener> listeners) {
        return listeners.stream()
                .flatMap(listener -> Stream.ofNullable(listener.tls == null ? null : listener.tls.trust()))
                .toList();
    }

    /** Whether it is the one that {@code --port} describes. */
    public boolean isDefault() {
        return name.equals(NodeAddresses.DEFAULT_LISTENER);
    }

    /** What messages call the option that gives its port. */
    public String portOption() {
        return isDefault() ? "--port" : "port of --listener " + name;
    }
}
