package dev.headrace.server;

import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.Setting;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a node is started with, already checked.
 *
 * @param settings the node's own; see {@link NodeSettings}
 * @param formingSettings the cluster-wide ones, which count only when the cluster is formed
 * @param adminPasswordFile read only if the cluster does not require logins yet
 */
public record NodeConfig(
        Path dataDir,
        Addresses addresses,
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

    public static Builder builder() {
        return new Builder();
    }

    /** Takes the options of {@code headrace start}, with their defaults. Its messages name those options. */
    public static final class Builder {
        private static final int PEER_PORT_DISTANCE = 1000;
        private static final int RAFT_PORT_DISTANCE = 2000;
        private static final int MAX_PORT = 65_535;
        private static final int MAX_LABEL_CHARS = 249;
        private static final Pattern ANY_ADDRESS = Pattern.compile("[0.:]+");
        private static final Pattern HOST = Pattern.compile("[A-Za-z0-9._:%-]{1,253}");

        private final Map<String, String> settings = new LinkedHashMap<>();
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
            InetAddress bound = bindAddress();
            Ports ports = ports();
            for (Endpoint seed : seeds) {
                checkReachable("--seeds", seed);
            }
            for (Endpoint member : join) {
                checkReachable("--join", member);
            }
            if (!seeds.isEmpty() && !join.isEmpty()) {
                throw new StartupException("Both --seeds and --join are given; keep --seeds if this node may form a"
                        + " cluster with those listed, or --join if it must only join one");
            }
            var addresses = new Addresses(
                    bound,
                    ports,
                    advertised("--advertise", advertise, bound),
                    advertised("--peer-advertise", peerAdvertise, bound),
                    SeedList.complete("--seeds", seeds, ports),
                    SeedList.complete("--join", join, ports));
            try {
                Map<String, String> own = new HashMap<>();
                Map<String, String> clusterWide = new HashMap<>();
                everySetting()
                        .normalize(settings)
                        .forEach((name, text) ->
                                (NodeSettings.CATALOGUE.find(name) != null ? own : clusterWide).put(name, text));
                SeedList.checkEnoughFor(clusterWide, seeds);
                return new NodeConfig(
                        dataDir,
                        addresses,
                        clusterName,
                        rack,
                        Settings.ofNode(own),
                        ClusterSettings.validate(clusterWide),
                        adminPasswordFile);
            } catch (Refusal refusal) {
                throw new StartupException(refusal.getMessage(), refusal);
            }
        }

        /** All that {@link #set} takes. */
        public static Catalogue everySetting() {
            List<Setting<?>> all = new ArrayList<>(NodeSettings.CATALOGUE.all());
            all.addAll(ClusterSettings.CATALOGUE.all());
            return new Catalogue("setting", all);
        }

        private static void checkLabel(String option, String value) throws StartupException {
            if (value.isBlank()
                    || value.length() > MAX_LABEL_CHARS
                    || !Text.escape(value).equals(value)) {
                throw new StartupException(option + " is " + Text.quote(value) + "; give 1 to " + MAX_LABEL_CHARS
                        + " characters, none of them a control character");
            }
        }

        private InetAddress bindAddress() throws StartupException {
            InetAddress address;
            try {
                address = InetAddress.getByName(bind);
            } catch (UnknownHostException e) {
                throw new StartupException(
                        "--bind " + Text.quote(bind) + " does not resolve; give an address of this machine", e);
            }
            if (!address.isLoopbackAddress() && !insecure) {
                throw new StartupException("--bind " + Text.quote(bind) + " lets anyone on the network read and change"
                        + " everything, with no login; add --insecure to accept that, or bind to 127.0.0.1");
            }
            return address;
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

        private Endpoint advertised(String option, @Nullable Endpoint given, InetAddress bound)
                throws StartupException {
            if (given == null) {
                return new Endpoint(bound.isAnyLocalAddress() ? hostName(option) : bound.getHostAddress(), 0);
            }
            checkReachable(option, given);
            return given;
        }

        private static void checkReachable(String option, Endpoint given) throws StartupException {
            if (ANY_ADDRESS.matcher(given.host()).matches()
                    || !HOST.matcher(given.host()).matches()
                    || given.port() < 0
                    || given.port() > MAX_PORT) {
                throw new StartupException(option + " " + Text.quote(given.toString())
                        + " is nothing that others can connect to; give a machine's name or address");
            }
        }

        private static String hostName(String option) throws StartupException {
            try {
                return InetAddress.getLocalHost().getHostName();
            } catch (UnknownHostException e) {
                throw new StartupException("This machine's name does not resolve; give " + option, e);
            }
        }
    }
}
