package dev.headrace.replication.simulation;

import java.util.List;

/** What the machines of one run share. */
record Site(World world, Network network, MetadataGroup metadata, List<Machine> machines, List<Ledger> ledgers) {
    Machine machine(int node) {
        return machines.get(node - 1);
    }
}
