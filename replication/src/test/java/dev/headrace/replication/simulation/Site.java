package dev.headrace.replication.simulation;

import java.util.List;
import java.util.function.Supplier;

/** What the machines of one run share. The supplier gives null in a run without transactions. */
record Site(
        World world,
        Network network,
        MetadataGroup metadata,
        List<Machine> machines,
        List<Ledger> ledgers,
        Supplier<Bank> bank) {
    Machine machine(int node) {
        return machines.get(node - 1);
    }

    /** Those that are neither lost nor out of the cluster. */
    List<Machine> present() {
        return machines.stream().filter(machine -> !machine.isGone()).toList();
    }
}
