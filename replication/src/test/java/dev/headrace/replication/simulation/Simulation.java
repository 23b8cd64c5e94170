package dev.headrace.replication.simulation;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.command.ElectLeaders;
import dev.headrace.cluster.command.FormCluster;
import dev.headrace.cluster.command.HandOver;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.protocol.PartitionId;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;

/** One seed's history: a cluster under load, a time of faults, and then quiet in which it has to converge. */
final class Simulation {
    /** Two runs of a seed have the same. */
    record Outcome(long digest, Map<Moment, Long> reached) {}

    /** What the clients do. */
    enum Workload {
        RECORDS,
        TRANSFERS
    }

    private final World world;
    private final Buffers buffers = new Buffers();
    private final Site site;
    private final Clients clients;
    private final Reshaping reshaping;

    /** Null unless the workload is transfers. */
    private final Bank bank;

    private Simulation(World world, Workload workload) {
        this.world = world;
        var network = new Network(world, buffers);
        List<TopicKind> kinds = workload == Workload.TRANSFERS ? Bank.kinds(world) : ordinaryKinds();
        // Only a follower in a rack lets consumers read.
        String rack = workload == Workload.TRANSFERS ? "rack" : null;
        ClusterImage formed = form(world.chance(0.7) ? 3 : world.pick(List.of(1, 4, 5)), kinds, rack);
        var metadata = new MetadataGroup(world, network, formed, this::committed);
        site = new Site(world, network, metadata, new ArrayList<>(), new ArrayList<>(), this::bank);
        formed.nodes().forEach(node -> site.machines().add(new Machine(node, site)));
        for (int i = 0; i < kinds.size(); i++) {
            var id = new PartitionId(topicId(i), 0);
            var copies = new Copies(id, kinds.get(i).syncs(), formed, site::machine);
            site.ledgers().add(new Ledger(world, id, kinds.get(i), copies));
        }
        reshaping = new Reshaping(site);
        clients = new Clients(world, network, buffers, site.machines());
        bank = workload == Workload.TRANSFERS ? new Bank(site, clients, buffers) : null;
    }

    private Bank bank() {
        return bank;
    }

    private List<TopicKind> ordinaryKinds() {
        List<TopicKind> kinds = new ArrayList<>();
        for (int count = world.between(1, 3); count > 0; count--) {
            kinds.add(world.pick(TopicKind.ORDINARY));
        }
        return kinds;
    }

    /**
     * @param trace may be null
     * @throws AssertionError if a guarantee is broken; its message says how to replay the seed
     */
    static Outcome run(Workload workload, long seed, PrintStream trace) {
        var world = new World(seed, trace);
        try (var unused = new LogWatch(world)) {
            new Simulation(world, workload).run();
        } catch (RuntimeException | AssertionError e) {
            String replay =
                    "scripts/simulate --seed " + seed + (workload == Workload.TRANSFERS ? " --transactions" : "")
                            + System.getProperty("simulation.replay", "");
            Object cause = e instanceof AssertionError ? e.getMessage() : e;
            throw new AssertionError("Seed " + seed + " failed. " + cause + "\nReplay: " + replay, e);
        }
        return new Outcome(world.digest(), world.reached());
    }

    private void run() {
        try {
            site.machines().forEach(machine -> machine.startAfter(world.between(0, 200)));
            if (bank == null) {
                site.ledgers().forEach(clients::start);
            } else {
                bank.start();
            }
            world.runFor(1_000);
            var operator = new Operator(site);
            var faults = new Faults(site, clients, operator);
            faults.start();
            world.runFor(world.between(6_000, 20_000));
            faults.stop();
            operator.tidyUp();
            world.note("faults stop");
            world.runFor(2_000);
            clients.stop();
            var convergence = new Convergence(site, clients, operator);
            if (bank == null) {
                convergence.check();
            } else {
                bank.stop();
                convergence.await();
                bank.settle();
                convergence.check();
                bank.audit();
            }
        } finally {
            site.machines().forEach(machine -> machine.kill(0));
        }
        buffers.checkAllReleased(world);
        world.throwIfViolated();
    }

    private static Uuid topicId(int index) {
        return new Uuid(0, 100 + index);
    }

    private ClusterImage form(int size, List<TopicKind> kinds, String rack) {
        List<Integer> nodes = IntStream.rangeClosed(1, size).boxed().toList();
        List<NewTopic> topics = new ArrayList<>();
        for (TopicKind kind : kinds) {
            List<Integer> replicas = new ArrayList<>(nodes);
            Collections.shuffle(replicas, world.random);
            int factor = Math.min(size, world.chance(0.15) ? 2 : world.pick(List.of(3, size)));
            Map<String, String> settings = new TreeMap<>(kind.settings);
            settings.put("segment.ms", Integer.toString(world.spread(300, 3_000)));
            if (world.chance(factor == 2 ? 0.5 : 0.15)) {
                settings.put("min.insync.replicas", Integer.toString(world.between(1, factor)));
            }
            int index = topics.size();
            String internalName = kind.internalName();
            topics.add(new NewTopic(
                    topicId(index),
                    internalName == null ? "topic" + index : internalName,
                    internalName != null,
                    size == 1,
                    settings,
                    List.of(replicas.subList(0, factor))));
        }
        Map<String, String> settings = new TreeMap<>();
        settings.put("replica.lag.time.max.ms", Integer.toString(world.spread(700, 4_000)));
        if (world.chance(0.3)) {
            settings.put("replica.catch.up.bytes.per.second", Integer.toString(world.spread(1_024, 20_000)));
        }
        if (world.chance(0.4)) {
            settings.put("node.heal.after.ms", Integer.toString(world.spread(1_000, 8_000)));
        }
        var form = new FormCluster(
                Network.CLUSTER_ID,
                "simulated",
                1,
                settings,
                nodes.stream().map(node -> Machine.founder(node, rack)).toList(),
                topics);
        world.note("%s %s", settings, topics);
        return form.applyTo(ClusterImage.EMPTY).image();
    }

    private void committed(Command<?> command, ClusterImage before, ClusterImage after) {
        reshaping.followNodes(command, before, after);
        for (Ledger ledger : site.ledgers()) {
            PartitionState was = before.partition(ledger.id);
            PartitionState is = after.partition(ledger.id);
            ledger.copies.see(after);
            if (!is.equals(was)) {
                world.note("%s: %s", ledger, is);
                ledger.checkCandidates();
                reshaping.checkMove(ledger, command, was, is);
                count(command, was, is);
            }
        }
    }

    private void count(Command<?> command, PartitionState was, PartitionState is) {
        if (is.leaderEpoch() != was.leaderEpoch()) {
            world.reach(is.hasLeader() ? Moment.LEADER_CHANGE : Moment.LEADERLESS);
            world.reachIf(was.eligible().contains(is.leader()), Moment.ELIGIBLE_ELECTED);
            world.reachIf(was.lastMembers().contains(is.leader()), Moment.LAST_MEMBER_ELECTED);
            world.reachIf(
                    command instanceof ElectLeaders && was.unverified().contains(is.leader()),
                    Moment.ELECTED_BY_COMPARISON);
            world.reachIf(command instanceof HandOver, Moment.HAND_OVER);
        } else {
            world.reachIf(!was.inSync().containsAll(is.inSync()), Moment.REPLICA_JOINED);
        }
        world.reachIf(
                is.inSync().size() < is.minInSync() && was.inSync().size() >= was.minInSync(), Moment.BELOW_MINIMUM);
    }
}
