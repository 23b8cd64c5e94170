package dev.headrace.coordinator.assign;

import static dev.headrace.coordinator.assign.FlowNetwork.NONE;
import static dev.headrace.coordinator.assign.FlowNetwork.SINK;
import static dev.headrace.coordinator.assign.FlowNetwork.SOURCE;
import static dev.headrace.coordinator.assign.FlowNetwork.UNLIMITED;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Shares out a level {@link Tier} evenly, with as many units as can be in their reader's rack, and then with as few
 * moves as can be. It is the cheapest flow through this network:
 *
 * <pre>
 * source - pool ------------------ member - sink        what the member holds already
 *             \- market - cohort -/      \- spare -/    what moves; one more than the even share
 * </pre>
 *
 * A pool is the units of a lot that are near the same racks. A cohort is the members of a party in one rack. A lot has
 * a market for each rack and a dearer one for all, so that pools and cohorts need no edge for each pair.
 */
final class Placement {
    private static final int MOVE_COST = 1;

    private final Members members;
    private final Units units;
    private final FlowNetwork network = new FlowNetwork();

    /** More than moving everything costs. */
    private final int farCost;

    /** By member; {@code NONE} for those of other tiers. */
    private final int[] memberNodes;

    private final Ints tierMembers = new Ints();
    private final Map<Party, List<Cohort>> cohorts = new HashMap<>();
    private final List<Pool> pools = new ArrayList<>();
    private final Ints markets = new Ints();
    private final Ints cohortNodes = new Ints();

    /** By member: its latest edge from a pool. */
    private final int[] keepEdges;

    private record Cohort(int node, int rack) {}

    /** @param keepEdges for each unit, the edge by which its holder may keep it, or {@code NONE} */
    private record Pool(int node, Ints units, Ints keepEdges) {}

    static void place(Tier tier, Members members, Units units) {
        var placement = new Placement(tier, members, units);
        int placed = placement.network.solve();
        if (placed != tier.unitCount()) {
            throw new IllegalStateException("Only " + placed + " of " + tier.unitCount() + " units fit a level tier");
        }
        placement.deal();
    }

    private Placement(Tier tier, Members members, Units units) {
        this.members = members;
        this.units = units;
        int unitCount = tier.unitCount();
        int memberCount = tier.memberCount();
        farCost = unitCount * MOVE_COST + 1;
        memberNodes = new int[members.count()];
        Arrays.fill(memberNodes, NONE);
        keepEdges = memberNodes.clone();
        int spare = network.addNode();
        network.addEdge(spare, SINK, unitCount % memberCount, 0);
        for (var party : tier.parties()) {
            addParty(party, unitCount / memberCount, spare);
        }
        tier.lots().forEach(this::addLot);
    }

    private void addParty(Party party, int share, int spare) {
        var byRack = new LinkedHashMap<Integer, Cohort>();
        for (int i = 0; i < party.size(); i++) {
            int member = party.members.get(i);
            int node = network.addNode();
            memberNodes[member] = node;
            tierMembers.add(member);
            network.addEdge(node, SINK, share, 0);
            network.addEdge(node, spare, 1, 0);
            var cohort = byRack.computeIfAbsent(members.rackOf(member), rack -> new Cohort(addNode(cohortNodes), rack));
            network.addEdge(cohort.node(), node, UNLIMITED, 0);
        }
        cohorts.put(party, List.copyOf(byRack.values()));
    }

    private void addLot(Lot lot) {
        int farMarket = addNode(markets);
        var nearMarkets = new HashMap<Integer, Integer>();
        for (var party : lot.readers()) {
            for (var cohort : requireNonNull(cohorts.get(party))) {
                network.addEdge(farMarket, cohort.node(), UNLIMITED, 0);
                if (cohort.rack() != Members.NO_RACK) {
                    int market = nearMarkets.computeIfAbsent(cohort.rack(), rack -> addNode(markets));
                    network.addEdge(market, cohort.node(), UNLIMITED, 0);
                }
            }
        }
        if (nearMarkets.isEmpty()) {
            network.addEdge(addPool(lot.units(), new BitSet()), farMarket, UNLIMITED, farCost + MOVE_COST);
            return;
        }
        byNearRacks(lot.units()).forEach((racks, alike) -> {
            int pool = addPool(alike, racks);
            racks.stream()
                    .filter(nearMarkets::containsKey)
                    .forEach(
                            rack -> network.addEdge(pool, requireNonNull(nearMarkets.get(rack)), UNLIMITED, MOVE_COST));
            network.addEdge(pool, farMarket, UNLIMITED, farCost + MOVE_COST);
        });
    }

    private Map<BitSet, Ints> byNearRacks(Ints all) {
        var alike = new LinkedHashMap<BitSet, Ints>();
        for (int i = 0; i < all.size(); i++) {
            alike.computeIfAbsent(units.nearRacks(all.get(i)), racks -> new Ints())
                    .add(all.get(i));
        }
        return alike;
    }

    private int addPool(Ints alike, BitSet nearRacks) {
        var pool = new Pool(network.addNode(), alike, new Ints());
        pools.add(pool);
        int firstEdge = network.addEdge(SOURCE, pool.node(), alike.size(), 0);
        for (int i = 0; i < alike.size(); i++) {
            int holder = units.holder(alike.get(i));
            if (holder == Units.NOBODY || memberNodes[holder] == NONE) {
                pool.keepEdges().add(NONE);
                continue;
            }
            if (keepEdges[holder] < firstEdge) {
                int rack = members.rackOf(holder);
                boolean near = rack != Members.NO_RACK && nearRacks.get(rack);
                keepEdges[holder] = network.addEdge(pool.node(), memberNodes[holder], 0, near ? 0 : farCost);
            }
            network.widen(keepEdges[holder]);
            pool.keepEdges().add(keepEdges[holder]);
        }
        return pool.node();
    }

    private int addNode(Ints layer) {
        int node = network.addNode();
        layer.add(node);
        return node;
    }

    /** Turns amounts into units: passes actual ones down the network, layer by layer, as the flow says. */
    private void deal() {
        var hands = new Ints[network.nodeCount()];
        Arrays.setAll(hands, node -> new Ints());
        var seen = new int[network.edgeCount()];
        // Members' nodes are older than all markets, and what a pool sends straight to them stays where it is.
        int firstMarket = markets.get(0);
        for (var pool : pools) {
            release(pool, seen, hands[pool.node()]);
            passOn(pool.node(), hands, firstMarket);
        }
        for (var layer : List.of(markets, cohortNodes)) {
            for (int i = 0; i < layer.size(); i++) {
                passOn(layer.get(i), hands, 0);
            }
        }
        for (int i = 0; i < tierMembers.size(); i++) {
            int member = tierMembers.get(i);
            var hand = hands[memberNodes[member]];
            for (int j = 0; j < hand.size(); j++) {
                units.give(hand.get(j), member);
            }
        }
    }

    private void release(Pool pool, int[] seen, Ints released) {
        for (int i = 0; i < pool.units().size(); i++) {
            int unit = pool.units().get(i);
            int edge = pool.keepEdges().get(i);
            int holder = units.holder(unit);
            // Each holder starts counting elsewhere, or a newcomer would get the same topic from all of them.
            if (edge != NONE && (holder + seen[edge]++) % network.capacity(edge) < network.flow(edge)) {
                units.give(unit, holder);
            } else {
                released.add(unit);
            }
        }
    }

    private void passOn(int node, Ints[] hands, int lowestReceiver) {
        var hand = hands[node].stream().iterator();
        network.forEachOutflow(node, (receiver, amount) -> {
            for (int i = 0; i < amount && receiver >= lowestReceiver; i++) {
                hands[receiver].add(hand.nextInt());
            }
        });
    }
}
