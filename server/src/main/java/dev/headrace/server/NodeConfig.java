package dev.headrace.server;

import static dev.headrace.server.Hosts.MAX_PORT;

import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.Setting;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.server.http.ExpectedHosts;
import dev.headrace.server.listeners.Exposure;
import dev.headrace.server.listeners.Listener;
import dev.headrace.server.listeners.ListenerOption;
import dev.headrace.server.listeners.ListenerSettings;
import dev.headrace.server.peer.PeerTlsSettings;
import dev.headrace.server.token.Provider;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a node is started with, already checked.
 *
 * @param listeners every port for clients; the first is the default one, at the place that the addresses give
 * @param peerTls null if nodes do not know each other by certificate
 * @param settings the node's own, with passwords hidden; see {@link NodeSettings}
 * @param formingSettings the cluster-wide ones, which count only when the cluster is formed
 * @param adminPasswordFile read only if the cluster does not require logins yet
 */
public record NodeConfig(
        Path dataDir,
        Addresses addresses,
        List<Listener> listeners,
        @Nullable PeerTlsSettings peerTls,
        String clusterName,
        @Nullable String rack,
        Settings settings,
        Map<String, String> formingSettings,
        @Nullable Path adminPasswordFile) {

    public static final String DEFAULT_CLUSTER_NAME = "headrace";

    /**
     * Where a node listens, and what it tells clients and peers. An advertised port of 0 stands for the bound one.
     *
     * @param seeds the peer addresses of the nodes that form the cluster; none for a node that forms one alone
     * @param join the peer addresses of members of the cluster to join; none if there are seeds
     */
    public record Addresses(
            InetAddress bind,
            Ports ports,
            Endpoint advertised,
            Endpoint peerAdvertised,
            List<Endpoint> seeds,
            List<Endpoint> join) {}

    /** The names that HTTP answers to on every port: those that the node advertises, and those of its setting. */
    ExpectedHosts expectedHosts() {
        List<String> names = new ArrayList<>(settings.get(ExpectedHosts.SETTING));
        listeners().forEach(listener -> names.add(listener.advertised().host()));
        names.add(addresses.peerAdvertised().host());
        return new ExpectedHosts(names);
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Takes the options of {@code headrace start}, with their defaults. Its messages name those options. */
    public static final class Builder {
        private static final int PEER_PORT_DISTANCE = 1000;
        private static final int RAFT_PORT_DISTANCE = 2000;
        private static final int MAX_LABEL_CHARS = 249;
        private static final String HIDDEN = "[hidden]";

        private final Map<String, String> settings = new LinkedHashMap<>();
        private final List<ListenerOption> listeners = new ArrayList<>();
        private Path dataDir = Path.of("data");
        private String bind = "127.0.0.1";
        private boolean insecure;
        private int port = 9092;
        private @Nullable Integer peerPort;
        private @Nullable Integer raftPort;
        private @Nullable Integer opsPort;
        private @Nullable Endpoint advertise;
        private @Nullable Endpoint peerAdvertise;
        private List<Endpoint> seeds = List.of();
        private List<Endpoint> join = List.of();
        private String clusterName = DEFAULT_CLUSTER_NAME;
        private @Nullable String rack;
        private @Nullable Path adminPasswordFile;

        private Builder() {}

        public Builder dataDir(Path dataDir) {
            this.dataDir = dataDir;
            return this;
        }

        public Builder bind(String bind) {
            this.bind = bind;
            return this;
        }

        public Builder insecure(boolean insecure) {
            this.insecure = insecure;
            return this;
        }

        /** With 0, the peer and Raft ports also default to any free one. */
        public Builder port(int port) {
            this.port = port;
            return this;
        }

        public Builder peerPort(int peerPort) {
            this.peerPort = peerPort;
            return this;
        }

        public Builder raftPort(int raftPort) {
            this.raftPort = raftPort;
            return this;
        }

        public Builder opsPort(int opsPort) {
            this.opsPort = opsPort;
            return this;
        }

        public Builder advertise(Endpoint advertise) {
            this.advertise = advertise;
            return this;
        }

        /** Adds a listener. */
        public Builder listener(ListenerOption listener) {
            listeners.add(listener);
            return this;
        }

        public Builder peerAdvertise(Endpoint peerAdvertise) {
            this.peerAdvertise = peerAdvertise;
            return this;
        }

        /** A port of 0 stands for the number of this node's own peer port. */
        public Builder seeds(List<Endpoint> seeds) {
            this.seeds = List.copyOf(seeds);
            return this;
        }

        /** As {@link #seeds}, but the node never forms a cluster. */
        public Builder join(List<Endpoint> members) {
            this.join = List.copyOf(members);
            return this;
        }

        public Builder clusterName(String clusterName) {
            this.clusterName = clusterName;
            return this;
        }

        public Builder rack(String rack) {
            this.rack = rack;
            return this;
        }

        /** Has the cluster require logins, with the password in this file for {@code admin}, unless it already does. */
        public Builder adminPasswordFile(Path file) {
            this.adminPasswordFile = file;
            return this;
        }

        /** A setting of the node or of the cluster. */
        public Builder set(String name, String value) {
            settings.put(name, value);
            return this;
        }

        public NodeConfig build() throws StartupException {
            checkLabel("--cluster-name", clusterName);
            if (rack != null) {
                checkLabel("--rack", rack);
            }
            InetAddress bound = Hosts.resolve("--bind", bind);
            Ports ports = ports();
            for (Endpoint seed : seeds) {
                Hosts.checkReachable("--seeds", seed);
            }
            for (Endpoint member : join) {
                Hosts.checkReachable("--join", member);
            }
            if (!seeds.isEmpty() && !join.isEmpty()) {
                throw new StartupException("Both --seeds and --join are given; keep --seeds if this node may form a"
                        + " cluster with those listed, or --join if it must only join one");
            }
            var addresses = new Addresses(
                    bound,
                    ports,
                    Hosts.advertised("--advertise", advertise, bound),
                    Hosts.advertised("--peer-advertise", peerAdvertise, bound),
                    SeedList.complete("--seeds", seeds, ports),
                    SeedList.complete("--join", join, ports));
            try {
                Map<String, String> given = new TreeMap<>();
                settings.forEach((name, text) -> given.put(name, setting(name).normalize(text)));
                List<Listener> all = ListenerList.complete(listeners, addresses, new ListenerSettings(given));
                PeerTlsSettings peerTls = PeerTlsSettings.of(given);
                checkExposure(bound, all, peerTls != null);
                Map<String, String> own = new HashMap<>();
                Map<String, String> clusterWide = new HashMap<>();
                given.forEach((name, text) -> {
                    Setting<?> ofNode = NodeSettings.CATALOGUE.find(name);
                    if (ofNode != null) {
                        own.put(name, ofNode.type() == Setting.Type.PASSWORD ? HIDDEN : text);
                    } else if (ListenerSettings.forOneListener(name) == null) {
                        clusterWide.put(name, text);
                    }
                });
                SeedList.checkEnoughFor(clusterWide, seeds);
                Provider.check(Settings.ofNode(own));
                return new NodeConfig(
                        dataDir,
                        addresses,
                        all,
                        peerTls,
                        clusterName,
                        rack,
                        Settings.ofNode(own),
                        ClusterSettings.validate(clusterWide),
                        adminPasswordFile);
            } catch (Refusal refusal) {
                throw new StartupException(refusal.getMessage(), refusal);
            }
        }

        /** The setting that {@link #set} takes under this name, or a {@link Refusal}. */
        public static Setting<?> setting(String name) {
            Setting<?> ofListener = ListenerSettings.forOneListener(name);
            return ofListener != null ? ofListener : everySetting().require(name);
        }

        /** All that {@link #set} takes, besides those for one listener. */
        public static Catalogue everySetting() {
            List<Setting<?>> all = new ArrayList<>(NodeSettings.CATALOGUE.all());
            all.addAll(ClusterSettings.CATALOGUE.all());
            return new Catalogue("setting", all);
        }

        private void checkExposure(InetAddress bound, List<Listener> all, boolean peerTls) throws StartupException {
            String objection = new Exposure(insecure, adminPasswordFile != null, peerTls).objection(bound, all);
            if (objection != null) {
                throw new StartupException(objection);
            }
        }

        private static void checkLabel(String option, String value) throws StartupException {
            if (value.isBlank()
                    || value.length() > MAX_LABEL_CHARS
                    || !Text.escape(value).equals(value)) {
                throw new StartupException(option + " is " + Text.quote(value) + "; give 1 to " + MAX_LABEL_CHARS
                        + " characters, none of them a control character");
            }
        }

        private Ports ports() throws StartupException {
            int peer = peerPort != null ? peerPort : derivedPort("--peer-port", PEER_PORT_DISTANCE);
            int raft = raftPort != null ? raftPort : derivedPort("--raft-port", RAFT_PORT_DISTANCE);
            Map<Integer, String> taken = new HashMap<>();
            claim("--port", port, taken);
            claim("--peer-port", peer, taken);
            claim("--raft-port", raft, taken);
            if (opsPort != null) {
                claim("--ops-port", opsPort, taken);
            }
            for (ListenerOption listener : listeners) {
                if (listener.port() != null) {
                    claim("port of --listener " + Text.escape(listener.name()), listener.port(), taken);
                }
            }
            return new Ports(port, peer, raft, opsPort);
        }

        private int derivedPort(String option, int distance) throws StartupException {
            if (port <= MAX_PORT && port + distance > MAX_PORT) {
                throw new StartupException(option + " defaults to --port plus " + distance + ", which is over "
                        + MAX_PORT + "; give " + option);
            }
            return port == 0 ? 0 : port + distance;
        }

        private static void claim(String option, int number, Map<Integer, String> taken) throws StartupException {
            if (number < 0 || number > MAX_PORT) {
                throw new StartupException(
                        option + " is " + number + "; give a port from 1 to " + MAX_PORT + ", or 0 for any free one");
            }
            String other = number == 0 ? null : taken.put(number, option);
            if (other != null) {
                throw new StartupException(
                        other + " and " + option + " are both " + number + "; give each its own port");
            }
        }
    }
}
