package dev.headrace.server;

import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.raft.RatisLog;
import dev.headrace.server.http.HttpService;
import dev.headrace.server.listeners.Listener;
import dev.headrace.server.listeners.ListenerTls;
import dev.headrace.server.network.Entrance;
import dev.headrace.server.network.Network;
import dev.headrace.server.peer.PeerNetwork;
import dev.headrace.server.tls.MaterialWatch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Binds a starting node's ports, and says which option to change if one cannot be had. */
record PortBinder(NodeConfig config, Network network, MaterialWatch tlsFiles) {
    private interface Binding {
        InetSocketAddress bind(InetSocketAddress address) throws IOException;
    }

    /** Ratis binds the Raft port itself. */
    Ports bindAll(HttpService http, PeerNetwork peers, Supplier<HttpService> probes) throws IOException {
        Ports wanted = config.addresses().ports();
        InetAddress host = config.addresses().bind();
        int client = 0;
        Map<String, Integer> further = new HashMap<>();
        for (Listener listener : config.listeners()) {
            int port = listen(listener, http);
            if (listener.isDefault()) {
                client = port;
            } else {
                further.put(listener.name(), port);
            }
        }
        int peer = bind("--peer-port", host, wanted.peer(), peers::listen);
        RatisLog.checkCanBind(Admission.raftBind(config));
        Integer ops = wanted.ops();
        if (ops != null) {
            ops = bind("--ops-port", host, ops, address -> network.listen(address, probes.get()::install));
        }
        return new Ports(client, peer, wanted.raft(), ops, Map.copyOf(further));
    }

    private int listen(Listener listener, HttpService http) throws IOException {
        ListenerTls tls = listener.tls() == null
                ? null
                : new ListenerTls(listener.name(), listener.tls(), Clock.systemUTC(), tlsFiles);
        var entrance = new Entrance(listener.name(), tls, listener.http() ? http::install : null);
        return bind(
                listener.portOption(),
                listener.bind(),
                listener.port(),
                address -> network.listenForClients(address, entrance));
    }

    private static int bind(String option, InetAddress host, int port, Binding binding) throws IOException {
        try {
            return binding.bind(new InetSocketAddress(host, port)).getPort();
        } catch (IOException e) {
            var address = new Endpoint(host.getHostAddress(), port);
            String cause = String.valueOf(e.getMessage());
            // Netty's native transport puts the name of the call before the system's words.
            cause = cause.substring(cause.lastIndexOf(':') + 1).strip();
            String remedy = cause.contains("assign")
                    ? "Give " + (option.startsWith("--") ? "--bind" : "the listener") + " an address of this machine"
                    : cause.contains("in use")
                            ? "Stop the program that uses the port, or choose another " + option
                            : "Choose another " + option;
            throw new IOException("Cannot listen on " + address + ": " + cause + ". " + remedy, e);
        }
    }
}
