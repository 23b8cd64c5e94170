package dev.headrace.server;

import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.server.peer.Names;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The checks of {@code --seeds} and {@code --join} that need no other node, and so come before anything is written. */
final class SeedList {
    /** Each asks every other several times a second while they wait. */
    private static final int MAX_SEEDS = 32;

    private SeedList() {}

    /** Gives each seed a port. */
    static List<Endpoint> complete(String option, List<Endpoint> given, Ports own) throws StartupException {
        if (given.size() > MAX_SEEDS) {
            throw new StartupException(option + " lists " + given.size() + " nodes; list at most " + MAX_SEEDS);
        }
        List<Endpoint> seeds = new ArrayList<>();
        for (Endpoint each : given) {
            var seed = new Endpoint(each.host().toLowerCase(Locale.ROOT), each.port() == 0 ? own.peer() : each.port());
            if (seeds.contains(seed)) {
                throw new StartupException(option + " lists " + seed + " twice; list each node once");
            }
            seeds.add(seed);
        }
        if (!seeds.isEmpty() && (own.peer() == 0 || own.raft() == 0)) {
            throw new StartupException(
                    "With " + option + ", other nodes must find this one at the same ports after a restart;"
                            + " give --peer-port and --raft-port numbers other than 0");
        }
        return List.copyOf(seeds);
    }

    /** The default factor waits for nodes to come. One that was asked for must be within the seeds' reach. */
    static void checkEnoughFor(Map<String, String> clusterSettings, List<Endpoint> seeds) throws StartupException {
        String name = ClusterSettings.DEFAULT_REPLICATION_FACTOR.name();
        String factor = clusterSettings.get(name);
        int majority = factor == null ? 0 : Integer.parseInt(factor) / 2 + 1;
        if (!seeds.isEmpty() && seeds.size() < majority) {
            throw new StartupException(name + " is " + factor + ", which needs at least " + majority
                    + " seeds (a majority of it), and --seeds lists " + seeds.size()
                    + "; list more nodes, or lower the setting");
        }
    }

    /** Names that do not resolve yet are told apart later, by who answers. */
    static void checkDistinct(List<Endpoint> seeds, Names names) throws StartupException {
        List<CompletableFuture<List<InetAddress>>> lookups = seeds.stream()
                .map(seed -> names.resolve(seed.host()).exceptionally(unresolved -> List.of()))
                .toList();
        Map<InetSocketAddress, Endpoint> seen = new HashMap<>();
        for (int i = 0; i < seeds.size(); i++) {
            Endpoint seed = seeds.get(i);
            for (InetAddress address : lookups.get(i).join()) {
                Endpoint twin = seen.put(new InetSocketAddress(address, seed.port()), seed);
                if (twin != null && !twin.equals(seed)) {
                    throw new StartupException(
                            "--seeds lists one node twice, as " + twin + " and " + seed + "; list each node once");
                }
            }
        }
    }
}
