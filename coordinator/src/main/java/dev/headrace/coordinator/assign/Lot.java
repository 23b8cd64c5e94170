package dev.headrace.coordinator.assign;

import java.util.List;
import java.util.function.Predicate;

/**
 * Units that the same members may read. A unit is what is handed out whole: a partition, or the partitions of one index
 * in topics that stay together.
 *
 * @param units by number. A member is dealt neighbours in this order
 */
record Lot(Ints units, List<Party> readers) {
    Lot among(Predicate<Party> admitted) {
        return new Lot(units, readers.stream().filter(admitted).toList());
    }
}
