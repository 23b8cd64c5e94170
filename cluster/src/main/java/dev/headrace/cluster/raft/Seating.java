package dev.headrace.cluster.raft;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.forming.Founding;
import dev.headrace.cluster.raft.SeatChange.Kind;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Compares the Raft group with the image, and decides what should change next. It keeps nothing between decisions, so
 * a new controller carries on from wherever the last one stopped.
 */
final class Seating {
    /** A listener that is further behind would hold up commits if its vote were needed at once. */
    static final long MAX_LAG_ENTRIES = 64;

    private final ClusterImage image;
    private final List<Seat> seats;
    private final int leaderId;
    private final List<Seat> voters;

    /** The listeners that could be given a vote now. */
    private final List<Seat> spares;

    private final int staying;
    private final int target;

    /** The image is the leader's, so every seat is that of a present or a former node. */
    Seating(ClusterImage image, List<Seat> seats, int leaderId) {
        this.image = image;
        this.seats = seats;
        this.leaderId = leaderId;
        voters = seats.stream().filter(Seat::votes).toList();
        spares = seats.stream()
                .filter(seat -> !seat.votes() && stays(seat.nodeId()) && isReady(seat))
                .toList();
        staying = (int) voters.stream().filter(seat -> stays(seat.nodeId())).count();
        target = Founding.votersAmong(staying + spares.size());
    }

    /** The next change among those who are in the group. */
    Optional<SeatChange> next() {
        return handOver().or(this::changeVoters).or(this::removeListener);
    }

    /** The nodes that have yet to be added. Dead ones too: a node outside the group cannot learn whom to report to. */
    List<Integer> outsiders() {
        Set<Integer> seated = seats.stream().map(Seat::nodeId).collect(Collectors.toSet());
        return image.nodes().stream()
                .map(ClusterNode::id)
                .filter(id -> !seated.contains(id))
                .toList();
    }

    private Optional<SeatChange> handOver() {
        return isInService(leaderId) ? Optional.empty() : successor().filter(change -> isInService(change.nodeId()));
    }

    private Optional<SeatChange> successor() {
        return voters.stream()
                .filter(seat -> seat.nodeId() != leaderId && stays(seat.nodeId()) && isReady(seat))
                .min(Comparator.comparing((Seat seat) -> !isInService(seat.nodeId()))
                        .thenComparing(Seat::lagEntries))
                .map(seat -> new SeatChange(Kind.MAKE_LEADER, seat.nodeId()));
    }

    private Optional<SeatChange> changeVoters() {
        // Forgetting is final, so that vote waits for no replacement.
        Optional<SeatChange> departed = takeVote(
                voters.stream().filter(seat -> hasDeparted(seat.nodeId())).toList());
        if (departed.isPresent()) {
            return departed;
        }
        if (voters.size() > target) {
            return awaitsNewcomers() || awaitsTheHealed() ? Optional.empty() : takeVote(voters);
        }
        if (staying < target) {
            // A live voter is replaced before it goes. An absent one goes first, since it would raise the majority.
            return takeVote(voters.stream()
                            .filter(seat -> !stays(seat.nodeId()) && !isPresent(seat))
                            .toList())
                    .or(() -> giveVote(spares));
        }
        return giveVote(spares.stream().filter(this::wouldSpreadVotes).toList());
    }

    /** Shrinking would be undone a moment later, once the nodes that are starting have caught up. */
    private boolean awaitsNewcomers() {
        long possible = staying
                + image.nodes().stream()
                        .filter(node -> node.isAlive() && stays(node.id()))
                        .filter(node -> voters.stream().noneMatch(seat -> seat.nodeId() == node.id()))
                        .count();
        return voters.size() % 2 == 1 && Founding.votersAmong((int) possible) >= voters.size();
    }

    /**
     * A healed node may return. With no listener to take its vote the choice is a lone voter, on whose one disk every
     * commit would rest, and whose loss would take a recovery even with the other two running.
     */
    private boolean awaitsTheHealed() {
        return voters.size() == 3
                && voters.stream()
                        .noneMatch(seat -> hasDeparted(seat.nodeId())
                                || image.standing(seat.nodeId()).leaving());
    }

    private Optional<SeatChange> giveVote(List<Seat> candidates) {
        // No majority is to rest on the newcomer. From one voter there is no other way.
        if (voters.size() > 1 && present() < majorityOf(voters.size() + 1)) {
            return Optional.empty();
        }
        return candidates.stream()
                .min(Comparator.comparing((Seat seat) -> !isInService(seat.nodeId()))
                        .thenComparing(this::votesInRack)
                        .thenComparing(Seat::nodeId))
                .map(seat -> new SeatChange(Kind.PROMOTE, seat.nodeId()));
    }

    private Optional<SeatChange> takeVote(List<Seat> candidates) {
        return candidates.stream()
                .filter(this::canDoWithout)
                .min(Comparator.comparing((Seat seat) -> stays(seat.nodeId()))
                        .thenComparing(this::isPresent)
                        .thenComparing(seat -> -votesInRack(seat))
                        .thenComparing(seat -> isInService(seat.nodeId()))
                        .thenComparing(seat -> seat.nodeId() == leaderId)
                        .thenComparing(seat -> -seat.nodeId()))
                .flatMap(seat -> seat.nodeId() == leaderId
                        // Ratis would let a leader without a vote go on leading.
                        ? successor()
                        : Optional.of(new SeatChange(Kind.DEMOTE, seat.nodeId())));
    }

    private boolean canDoWithout(Seat voter) {
        return present() >= majorityOf(voters.size())
                && present() - (isPresent(voter) ? 1 : 0) >= majorityOf(voters.size() - 1);
    }

    /** The extra voter then makes the count even, and the most crowded rack gives one up. */
    private boolean wouldSpreadVotes(Seat spare) {
        return isInService(spare.nodeId())
                && present() == voters.size()
                && voters.stream().anyMatch(voter -> votesInRack(voter) > votesInRack(spare) + 1);
    }

    /** One that still answers is first given the entry that tells it of its departure. */
    private Optional<SeatChange> removeListener() {
        return seats.stream()
                .filter(seat -> !seat.votes() && hasDeparted(seat.nodeId()))
                .filter(seat -> !seat.answers() || seat.lagEntries() == 0)
                .findFirst()
                .map(seat -> new SeatChange(Kind.REMOVE, seat.nodeId()));
    }

    private long votesInRack(Seat seat) {
        String rack = rackOf(seat);
        return voters.stream()
                .filter(voter -> stays(voter.nodeId()) && rackOf(voter).equals(rack))
                .count();
    }

    private String rackOf(Seat seat) {
        ClusterNode node = image.node(seat.nodeId());
        return node == null ? "" : Objects.requireNonNullElse(node.rack(), "");
    }

    private long present() {
        return voters.stream().filter(this::isPresent).count();
    }

    /** A node that is stopping answers now, but cannot be counted on. */
    private boolean isPresent(Seat seat) {
        return seat.nodeId() == leaderId || (seat.answers() && image.isAlive(seat.nodeId()));
    }

    private boolean isReady(Seat seat) {
        ClusterNode node = image.node(seat.nodeId());
        return node != null && node.incarnation() > 0 && isPresent(seat) && seat.lagEntries() <= MAX_LAG_ENTRIES;
    }

    private boolean hasDeparted(int nodeId) {
        return image.node(nodeId) == null;
    }

    private boolean stays(int nodeId) {
        return !hasDeparted(nodeId) && !image.standing(nodeId).isBeingEmptied();
    }

    private boolean isInService(int nodeId) {
        return !hasDeparted(nodeId) && image.standing(nodeId).isInService();
    }

    private static int majorityOf(int voters) {
        return voters / 2 + 1;
    }
}
