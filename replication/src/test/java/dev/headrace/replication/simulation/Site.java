package dev.headrace.replication.simulation;

import java.util.List;

/** What the machines of one run share. */
record Site(World world, Network network, MetadataGroup metadata, List<Machine> machines, List<Ledger> ledgers) {
    Machine machine(int node) {
        return machines.get(node - 1);
    }

    /** Those that are neither lost nor out of the cluster. */
    List<Machine> present() {
        return machines.stream().filter(machine -> !machine.isGone()).toList();
    }
}
