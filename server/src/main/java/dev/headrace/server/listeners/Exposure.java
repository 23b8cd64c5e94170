package dev.headrace.server.listeners;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rule for listening beyond loopback: strangers must be kept from every such port, unless the operator accepts them.
 *
 * @param logins whether clients must log in. Asking for certificates is not enough: without logins no ACL is enforced
 * @param peerTls whether nodes know each other by certificate
 */
public record Exposure(boolean insecure, boolean logins, boolean peerTls) {

    /** Why the node must not start, or null. The peer and Raft ports are on {@code bind}. */
    public @Nullable String objection(InetAddress bind, List<Listener> listeners) {
        if (insecure) {
            return null;
        }
        List<String> lacking = new ArrayList<>();
        List<Listener> open = listeners.stream().filter(this::isOpen).toList();
        if (!open.isEmpty()) {
            lacking.add("client logins (--admin-password-file)");
        }
        if (!bind.isLoopbackAddress() && !peerTls) {
            lacking.add("mutual TLS between nodes (see headrace tls init)");
        }
        if (lacking.isEmpty()) {
            return null;
        }
        String exposed = open.isEmpty() || open.get(0).isDefault()
                ? "--bind " + bind.getHostAddress()
                : "--listener " + open.get(0).name() + " on "
                        + open.get(0).bind().getHostAddress();
        return exposed + " lets anyone on the network read and change everything; turn on "
                + String.join(" and ", lacking) + ", add --insecure to accept that, or bind to 127.0.0.1";
    }

    private boolean isOpen(Listener listener) {
        return !listener.bind().isLoopbackAddress() && !logins;
    }
}
