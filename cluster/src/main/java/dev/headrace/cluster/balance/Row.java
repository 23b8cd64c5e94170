package dev.headrace.cluster.balance;

import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.command.MoveReplicas.Move;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A partition in a {@link Layout}. Changing where it is to be keeps the figures of its sites and its topic right. */
final class Row {
    /** Copying less than this takes no time worth planning for. */
    static final long SMALL_BYTES = 1 << 20;

    final TopicRows topic;
    final int index;
    final PartitionState state;
    final long sizeBytes;
    /** Balancing may move it: it is the balancer's, it is not moving, and none of its nodes is down. */
    final boolean movable;

    int wanted;
    boolean manual;
    private List<Site> sites;

    Row(TopicRows topic, int index, List<Site> sites, long sizeBytes) {
        this.topic = topic;
        this.index = index;
        this.sites = sites;
        this.sizeBytes = sizeBytes;
        state = topic.topic.partitions().get(index);
        wanted = state.assignment().wantedReplicas();
        manual = state.assignment().manual();
        boolean allAlive = true;
        for (Site site : sites) {
            allAlive &= site.alive;
        }
        movable =
                allAlive && !manual && state.hasLeader() && !state.assignment().isMoving();
        count(1);
        if (movable) {
            sites.forEach(site -> site.movable.add(this));
        }
    }

    /** The preferred leader first. */
    List<Site> sites() {
        return sites;
    }

    Site leader() {
        return sites.get(0);
    }

    boolean isSmall() {
        return sizeBytes < SMALL_BYTES;
    }

    /** Whether the site has some of the records already, whatever is planned. */
    boolean hasCopyOn(Site site) {
        return state.replicas().contains(site.id);
    }

    boolean isAdding(Site site) {
        return state.assignment().adding().contains(site.id);
    }

    /** How many of its replicas are in the rack, but for one. A node without a rack shares none. */
    int inRack(@Nullable String rack, @Nullable Site except) {
        int count = 0;
        for (int i = 0; rack != null && i < sites.size(); i++) {
            count += !sites.get(i).equals(except) && rack.equals(sites.get(i).rack) ? 1 : 0;
        }
        return count;
    }

    /** Whether a replica could go to the rack and leave the partition no less spread. */
    boolean mayGoTo(@Nullable String rack, Site from) {
        return topic.pin.allows(rack) && inRack(rack, from) <= inRack(from.rack, from);
    }

    boolean fitsOn(Site site) {
        return !sites.contains(site) && (site.roomBytes >= sizeBytes || hasCopyOn(site));
    }

    void add(Site site) {
        List<Site> next = new ArrayList<>(sites);
        next.add(site);
        arrive(site, next);
    }

    void replace(Site from, Site to) {
        List<Site> next = new ArrayList<>(sites);
        next.set(next.indexOf(from), to);
        arrive(to, next);
    }

    void remove(Site site) {
        List<Site> next = new ArrayList<>(sites);
        next.remove(site);
        setSites(next);
    }

    void lead(Site site) {
        List<Site> next = new ArrayList<>(sites);
        Collections.swap(next, 0, next.indexOf(site));
        setSites(next);
    }

    /** Whether anything is planned for it. */
    boolean isChanged() {
        return wanted != state.assignment().wantedReplicas()
                || manual != state.assignment().manual()
                || !target().equals(state.intendedReplicas());
    }

    Move toMove() {
        return new Move(topic.topic.partitionId(index), state.partitionEpoch(), target(), wanted, manual);
    }

    String name() {
        return topic.topic.name() + "-" + index;
    }

    private List<Integer> target() {
        return sites.stream().map(site -> site.id).toList();
    }

    private void arrive(Site site, List<Site> next) {
        if (!hasCopyOn(site)) {
            site.roomBytes -= sizeBytes;
        }
        setSites(next);
        if (!manual) {
            shareLeadership(site);
        }
    }

    /** A move is a chance to even out leaders, the topic's first, with no further change. */
    private void shareLeadership(Site newcomer) {
        Site best = leader();
        for (Site other : best.equals(newcomer) ? sites : List.of(newcomer)) {
            // The present leader's figures include this partition.
            int own = best.equals(leader()) ? 1 : 0;
            int inTopic = topic.leadersOn(best) - own - topic.leadersOn(other);
            if (other.open && (inTopic > 0 || (inTopic == 0 && best.leaders - own > other.leaders))) {
                best = other;
            }
        }
        lead(best);
    }

    private void setSites(List<Site> next) {
        count(-1);
        if (movable) {
            sites.stream().filter(site -> !next.contains(site)).forEach(site -> site.movable.remove(this));
        }
        sites = next;
        count(1);
    }

    private void count(int sign) {
        for (Site site : sites) {
            site.replicas += sign;
            site.bytes += sign * sizeBytes;
        }
        leader().leaders += sign;
        leader().alone += sites.size() == 1 ? sign : 0;
        topic.count(sites, sign);
    }
}
