package dev.headrace.cluster.balance;

import dev.headrace.cluster.command.MoveReplicas;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Evens out preferred leaders by reordering replicas, which copies nothing. Where a busy node shares no partition with an
 * idle one, leaderships shift along the shortest chain of nodes between them.
 */
final class LeaderSpread {
    /** Well within one command, so that a chain is never made in part. */
    private static final int MAX_CHANGES = MoveReplicas.MAX_MOVES / 4;
    /** The partitions that one plan looks through for exchanges between topics. */
    private static final int MAX_SEARCHED = 2_000_000;

    /** The partition by which a search has reached a site, and the site that leads it now. */
    private record Hop(Row row, Site from) {}

    private final Layout layout;
    private final Draft draft;
    private final Evenness evenness;
    /** From these no chain reaches a site that should take a leadership. */
    private final Set<Site> exhausted = new HashSet<>();

    private long searched;

    LeaderSpread(Layout layout, Draft draft) {
        this.layout = layout;
        this.draft = draft;
        evenness = Evenness.of(layout, site -> site.leaders);
    }

    void plan() {
        evenOutNodes();
        if (draft.isEmpty()) {
            evenOutTopics();
        }
    }

    /** A topic's leadership passes to a node with fewer in all, or in exchange for one of another topic. */
    private void evenOutTopics() {
        for (Row row : layout.rows()) {
            Site from = row.leader();
            if (draft.size() >= MAX_CHANGES) {
                return;
            } else if (!row.movable || !from.open || row.topic.rows.size() < 2 || draft.has(row)) {
                continue;
            }
            for (Site to : row.sites()) {
                if (to.open && row.topic.leadersOn(from) - row.topic.leadersOn(to) >= 2 && makeWay(row, from, to)) {
                    row.lead(to);
                    draft.note(row);
                    break;
                }
            }
        }
    }

    private boolean makeWay(Row row, Site from, Site to) {
        if (from.leaders > to.leaders) {
            return true;
        }
        searched += to.movable.size();
        for (int i = 0; i < to.movable.size() && searched <= MAX_SEARCHED; i++) {
            Row back = to.movable.get(i);
            if (back.leader().equals(to)
                    && back.sites().contains(from)
                    && !back.topic.equals(row.topic)
                    && back.topic.leadersOn(to) > back.topic.leadersOn(from)) {
                back.lead(from);
                draft.note(back);
                return true;
            }
        }
        return false;
    }

    private void evenOutNodes() {
        Comparator<Site> byLeaders = Comparator.comparingInt(site -> site.leaders);
        while (draft.size() < MAX_CHANGES) {
            List<Site> sites = layout.open().stream()
                    .filter(site -> !exhausted.contains(site))
                    .toList();
            if (sites.isEmpty()) {
                return;
            }
            Site giver = Collections.max(sites, byLeaders);
            if (!evenness.callsForMove(giver.leaders, Collections.min(sites, byLeaders).leaders)) {
                return;
            }
            giveOne(giver);
        }
    }

    private void giveOne(Site giver) {
        Map<Site, Hop> reached = new HashMap<>();
        Queue<Site> frontier = new ArrayDeque<>(List.of(giver));
        while (!frontier.isEmpty()) {
            Map<Site, Hop> next =
                    hopsFrom(frontier.remove(), site -> !site.equals(giver) && !reached.containsKey(site));
            reached.putAll(next);
            Optional<Site> taker = next.keySet().stream()
                    .filter(site -> evenness.callsForMove(giver.leaders, site.leaders))
                    .min(Comparator.comparingInt(site -> site.leaders));
            if (taker.isPresent()) {
                shift(taker.get(), reached);
                return;
            }
            frontier.addAll(next.keySet());
        }
        // None of those has more leaders than the giver, or can reach a site that it could not.
        exhausted.add(giver);
        exhausted.addAll(reached.keySet());
    }

    /** For each site that follows this one somewhere, the partition whose topic is most in need of the change. */
    private Map<Site, Hop> hopsFrom(Site from, Predicate<Site> isNew) {
        Map<Site, Hop> hops = new LinkedHashMap<>();
        for (Row row : from.movable) {
            if (row.leader().equals(from)) {
                for (Site to : row.sites()) {
                    if (to.open && !to.equals(from) && !exhausted.contains(to) && isNew.test(to)) {
                        hops.merge(
                                to,
                                new Hop(row, from),
                                (known, found) -> topicGain(found, to) > topicGain(known, to) ? found : known);
                    }
                }
            }
        }
        return hops;
    }

    private static double topicGain(Hop hop, Site to) {
        TopicRows topic = hop.row().topic;
        return topic.gain(topic.leadersOn(hop.from()), topic.leadersOn(to));
    }

    private void shift(Site taker, Map<Site, Hop> reached) {
        Site to = taker;
        for (Hop hop = reached.get(to); hop != null; hop = reached.get(to)) {
            hop.row().lead(to);
            draft.note(hop.row());
            to = hop.from();
        }
    }
}
