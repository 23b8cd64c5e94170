package dev.headrace.server;

import static dev.headrace.cluster.NodeAddresses.DEFAULT_LISTENER;

import dev.headrace.cluster.Endpoint;
import dev.headrace.protocol.Text;
import dev.headrace.server.listeners.Listener;
import dev.headrace.server.listeners.ListenerOption;
import dev.headrace.server.listeners.ListenerSettings;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Checks the {@code --listener} options, and completes them from the node's other options. */
final class ListenerList {
    static final int MAX_FURTHER = 16;

    private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9-]{0,31}");

    private ListenerList() {}

    /** The default listener comes first. */
    static List<Listener> complete(List<ListenerOption> options, NodeConfig.Addresses node, ListenerSettings settings)
            throws StartupException {
        Map<String, ListenerOption> byName = byName(options);
        ListenerOption first = byName.getOrDefault(DEFAULT_LISTENER, ListenerOption.named(DEFAULT_LISTENER));
        byName.remove(DEFAULT_LISTENER);
        if (first.port() != null || first.bind() != null || first.advertise() != null) {
            throw new StartupException("--listener " + DEFAULT_LISTENER + " takes only tls and http; give its address"
                    + " with --port, --bind and --advertise, or choose another name");
        }
        if (byName.size() > MAX_FURTHER) {
            throw new StartupException(byName.size() + " further listeners are given; keep at most " + MAX_FURTHER);
        }
        List<Listener> listeners = new ArrayList<>();
        listeners.add(new Listener(
                DEFAULT_LISTENER,
                node.bind(),
                node.ports().client(),
                node.advertised(),
                first.http(),
                settings.tlsOf(first)));
        for (ListenerOption option : byName.values()) {
            listeners.add(further(option, node, settings));
        }
        settings.checkAllAreUsed();
        return List.copyOf(listeners);
    }

    private static Map<String, ListenerOption> byName(List<ListenerOption> options) throws StartupException {
        Map<String, ListenerOption> byName = new LinkedHashMap<>();
        for (ListenerOption option : options) {
            if (!NAME.matcher(option.name()).matches()) {
                throw new StartupException("--listener has the name " + Text.quote(option.name())
                        + "; give up to 32 small letters, digits and hyphens, beginning with a letter");
            }
            if (byName.put(option.name(), option) != null) {
                throw new StartupException("--listener " + option.name() + " is given twice; give each its own name");
            }
        }
        return byName;
    }

    private static Listener further(ListenerOption option, NodeConfig.Addresses node, ListenerSettings settings)
            throws StartupException {
        String of = " of --listener " + option.name();
        if (option.port() == null) {
            throw new StartupException("--listener " + option.name() + " has no port; add port=PORT");
        }
        InetAddress bind = option.bind() == null ? node.bind() : Hosts.resolve("bind" + of, option.bind());
        Endpoint advertised = option.advertise() == null && option.bind() == null
                ? new Endpoint(node.advertised().host(), 0)
                : Hosts.advertised("advertise" + of, option.advertise(), bind);
        return new Listener(option.name(), bind, option.port(), advertised, option.http(), settings.tlsOf(option));
    }
}
