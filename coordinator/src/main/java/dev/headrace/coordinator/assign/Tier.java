package dev.headrace.coordinator.assign;

import static dev.headrace.coordinator.assign.FlowNetwork.SINK;
import static dev.headrace.coordinator.assign.FlowNetwork.SOURCE;
import static dev.headrace.coordinator.assign.FlowNetwork.UNLIMITED;
import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.Predicate;

/** Members, and the units that they share among themselves. Each lot's readers are among the parties. */
record Tier(List<Party> parties, List<Lot> lots) {
    int memberCount() {
        return parties.stream().mapToInt(Party::size).sum();
    }

    int unitCount() {
        return lots.stream().mapToInt(lot -> lot.units().size()).sum();
    }

    /**
     * Splits this into tiers that can each be shared out with loads that differ by one at most. The assignments that do
     * so are exactly the best balanced ones, so racks and stickiness lose no freedom by it.
     */
    List<Tier> level() {
        var level = new ArrayList<Tier>();
        var doubtful = new ArrayDeque<>(List.of(this));
        while (!doubtful.isEmpty()) {
            var tier = doubtful.pop();
            if (tier.lots.isEmpty()) {
                continue;
            }
            int share = tier.unitCount() / tier.memberCount();
            var parts = tier.splitAt(share);
            if (parts.isEmpty()) {
                parts = tier.splitAt(share + 1);
            }
            if (parts.isEmpty()) {
                level.add(tier);
            }
            doubtful.addAll(parts);
        }
        return level;
    }

    /**
     * Lets each member take up to {@code load} units. If units are left over although members have room, returns the
     * members that must carry the rest, with the lots that only they can read, and then all the others. Else nothing.
     */
    private List<Tier> splitAt(int load) {
        var network = new FlowNetwork();
        var partyNodes = new HashMap<Party, Integer>();
        for (var party : parties) {
            int node = network.addNode();
            partyNodes.put(party, node);
            network.addEdge(node, SINK, load * party.size(), 0);
        }
        for (var lot : lots) {
            int node = network.addNode();
            network.addEdge(SOURCE, node, lot.units().size(), 0);
            lot.readers().forEach(party -> network.addEdge(node, requireNonNull(partyNodes.get(party)), UNLIMITED, 0));
        }
        if (network.solve() == Math.min(unitCount(), load * memberCount())) {
            return List.of();
        }
        Predicate<Party> busy = party -> network.isOversupplied(requireNonNull(partyNodes.get(party)));
        var busyLots = new ArrayList<Lot>();
        var otherLots = new ArrayList<Lot>();
        for (var lot : lots) {
            var relieved = lot.among(busy.negate());
            if (relieved.readers().isEmpty()) {
                busyLots.add(lot);
            } else {
                otherLots.add(relieved);
            }
        }
        return List.of(
                new Tier(parties.stream().filter(busy).toList(), busyLots),
                new Tier(parties.stream().filter(busy.negate()).toList(), otherLots));
    }
}
