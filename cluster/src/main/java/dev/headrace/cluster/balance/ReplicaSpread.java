package dev.headrace.cluster.balance;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Evens out the numbers of replicas. That decides how many move, and between which nodes. The choice of partitions is
 * then free, and is used to even out topics and bytes as well.
 */
final class ReplicaSpread {
    /** Of a node's partitions that could move, so many are compared. */
    private static final int SAMPLE = 256;
    /** Moves further down a plan than this are mostly planned again before they start, so they get a smaller sample. */
    private static final int CAREFUL_MOVES = 1000;

    private static final int SMALL_SAMPLE = 16;
    /** A prime above any number of replicas, so that striding visits each once and mixes the topics. */
    private static final long STRIDE = 2_654_435_761L;
    /** A node is given more than this many times its share of the bytes only if there is no other choice. */
    private static final double MAX_SHARE = 1.1;

    private static final Comparator<Site> EMPTIEST_FIRST = Comparator.comparingInt((Site site) -> site.replicas)
            .thenComparingLong(site -> site.bytes)
            .thenComparingInt(site -> site.id);

    /** A partition that could move; the least is the best. */
    private record Choice(Row row, long excessBytes, double topicGain, long misfitBytes) {
        static final Comparator<Choice> BEST_FIRST = Comparator.comparingLong(Choice::excessBytes)
                .thenComparingDouble(choice -> -choice.topicGain())
                .thenComparingLong(Choice::misfitBytes);
    }

    /** The giver has nothing that may go to the rack. */
    private record Barred(Site giver, @Nullable String rack) {}

    private final Draft draft;
    private final Evenness evenness;
    private final double meanBytes;
    private final Map<Optional<String>, Double> meanBytesByRack;
    // No site both gives and takes in one plan, so each move helps even if the others are never made.
    private final NavigableSet<Site> givers = new TreeSet<>(EMPTIEST_FIRST.reversed());
    private final NavigableSet<Site> takers = new TreeSet<>(EMPTIEST_FIRST);
    private final Set<Barred> barred = new HashSet<>();

    ReplicaSpread(Layout layout, Draft draft) {
        this.draft = draft;
        evenness = Evenness.of(layout, site -> site.replicas);
        meanBytes = layout.staying().stream().collect(Collectors.averagingLong(site -> site.bytes));
        meanBytesByRack = layout.staying().stream()
                .collect(Collectors.groupingBy(
                        site -> Optional.ofNullable(site.rack), Collectors.averagingLong(site -> site.bytes)));
        givers.addAll(layout.open());
        layout.open().stream().filter(site -> site.roomBytes >= 0).forEach(takers::add);
    }

    void plan() {
        while (!givers.isEmpty() && !draft.isFull()) {
            Site giver = givers.first();
            if (!giveOne(giver)) {
                givers.remove(giver);
            }
        }
    }

    private boolean giveOne(Site giver) {
        for (Site taker : takers) {
            if (!evenness.callsForMove(giver.replicas, taker.replicas)) {
                return false;
            }
            Row row = barred.contains(new Barred(giver, taker.rack)) ? null : choose(giver, taker);
            if (row != null) {
                move(row, giver, taker);
                return true;
            }
        }
        return false;
    }

    private void move(Row row, Site giver, Site taker) {
        for (Site site : List.of(giver, taker)) {
            givers.remove(site);
            takers.remove(site);
        }
        row.replace(giver, taker);
        draft.note(row);
        givers.add(giver);
        takers.add(taker);
    }

    private @Nullable Row choose(Site giver, Site taker) {
        List<Row> rows = giver.movable;
        double shareBytes = Math.max(meanBytes, meanBytesByRack.getOrDefault(Optional.ofNullable(taker.rack), 0.0));
        long spareBytes = Math.min((long) (MAX_SHARE * shareBytes), giver.bytes) - taker.bytes;
        // If each move were of this size, the two would reach equal bytes together with equal counts.
        long idealBytes = (giver.bytes - taker.bytes) / (giver.replicas - taker.replicas);
        int sample = draft.size() < CAREFUL_MOVES ? SAMPLE : SMALL_SAMPLE;
        Choice best = null;
        boolean rackPossible = false;
        for (int i = 0, compared = 0; i < rows.size() && compared < sample; i++) {
            Row row = rows.get((int) ((i + (long) draft.size() * SAMPLE) * STRIDE % rows.size()));
            if (row.mayGoTo(taker.rack, giver)) {
                rackPossible = true;
                if (row.fitsOn(taker)) {
                    compared++;
                    var choice = new Choice(
                            row,
                            row.isSmall() ? 0 : Math.max(0, row.sizeBytes - spareBytes),
                            row.topic.gain(row.topic.replicasOn(giver), row.topic.replicasOn(taker)),
                            Math.abs(row.sizeBytes - idealBytes));
                    best = best == null || Choice.BEST_FIRST.compare(choice, best) < 0 ? choice : best;
                }
            }
        }
        if (!rackPossible) {
            barred.add(new Barred(giver, taker.rack));
        }
        return best == null ? null : best.row();
    }
}
