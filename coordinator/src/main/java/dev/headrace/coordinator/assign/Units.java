package dev.headrace.coordinator.assign;

import java.util.BitSet;

/** The things to hand out, by number: who has each, and from which racks it is best read. */
interface Units {
    int NOBODY = -1;

    /** A member that may read the unit, or {@link #NOBODY}. */
    int holder(int unit);

    /** Racks by number. The caller does not change the set. */
    BitSet nearRacks(int unit);

    void give(int unit, int member);
}
