package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Endpoint;
import dev.headrace.protocol.Text;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Decides that this node is no longer to be a member, and says so once. The forming service's thread owns it. */
final class Dismissal {
    private final Knowledge knowledge;
    private final CompletableFuture<String> refusal = new CompletableFuture<>();
    private final CompletableFuture<Removal> removal = new CompletableFuture<>();

    private final CompletableFuture<Kept> kept = new CompletableFuture<>();

    Dismissal(Knowledge knowledge) {
        this.knowledge = knowledge;
    }

    CompletableFuture<String> refusal() {
        return refusal;
    }

    CompletableFuture<Removal> removal() {
        return removal;
    }

    CompletableFuture<Kept> kept() {
        return kept;
    }

    boolean isDecided() {
        return refusal.isDone() || removal.isDone();
    }

    void refuse(String why) {
        if (!isDecided()) {
            knowledge.use(null);
            refusal.complete(why);
        }
    }

    /** Acts on a departure in this node's own metadata. */
    void checkImage() {
        ClusterImage image = knowledge.image();
        Departure departure = image.departureOf(knowledge.self().directoryId());
        if (departure != null) {
            depart(departure, image.clusterId(), List.of());
        }
    }

    /**
     * Acts on a departure or a recovery that another node tells of. Only this node's cluster has a say, and those that
     * were recovered from it: the nodes that a recovery left behind may go on deciding things, in vain.
     */
    void check(Introduction answer) {
        Founding own = knowledge.store().founding();
        Founding cluster = answer.founding();
        if (cluster == null) {
            return;
        }
        Founding.Predecessor recovered = own == null ? null : cluster.predecessor(own.clusterId());
        if (answer.verdict() instanceof Verdict.Departed departed
                && departed.departure().directoryId().equals(knowledge.self().directoryId())
                && knowledge.image().departureOf(answer.directoryId()) == null
                && (own == null
                        || answer.isIn(own.clusterId())
                        || (recovered != null && departed.departure().reason() != Departure.Reason.REMOVED))) {
            depart(
                    departed.departure(),
                    cluster.clusterId(),
                    List.of(answer.candidate().addresses().peer()));
        } else if (answer.verdict() instanceof Verdict.Known known && recovered != null && !isDecided()) {
            follow(known.entry(), cluster, recovered, answer.candidate());
        }
    }

    private void follow(ClusterNode entry, Founding cluster, Founding.Predecessor recovered, Candidate informant) {
        String peer = Text.escape(informant.addresses().peer().toString());
        // With the new cluster's log gone from its disk, it could vote twice, and would be thought to hold what it
        // lacks.
        if (entry.incarnation() > 0 || cluster.founderWith(entry.directoryId()) != null) {
            refuse("This data directory is a copy of node " + entry.id() + " from before its cluster was recovered, and"
                    + " another copy has taken that place. Nothing was changed. To add a node, give it an empty"
                    + " --data-dir and --join " + peer);
            return;
        }
        List<ClusterNode> members = Stream.concat(cluster.command().founders().stream(), Stream.of(entry))
                .toList();
        var ticket = new Ticket(entry.id(), members, knowledge.self().terms().listed());
        kept.complete(new Kept(cluster, ticket, recovered.lastIndex()));
        refuse("This node's cluster has been recovered (`cluster recover`), and the new one, at " + peer
                + ", has kept its place. Start it again");
    }

    private void depart(Departure departure, String clusterId, List<Endpoint> informants) {
        List<Endpoint> peers = Stream.concat(informants.stream(), knowledge.acquaintances().stream())
                .distinct()
                .toList();
        String what = switch (departure.reason()) {
            case REMOVED ->
                knowledge.store().founding() == null || knowledge.expectsRemoval()
                        ? null
                        : "was removed from its cluster (`node remove`), later than anything in this data directory,";
            case FORGOTTEN -> "was forgotten by its cluster (`node forget`)";
            case REPLACED -> "was replaced in its cluster by an empty node at its address";
            case SHUT_OUT -> "was left out when its cluster was recovered (`cluster recover`)";
        };
        if (what != null) {
            refuse("This node, node " + departure.nodeId() + ", " + what + " at "
                    + Instant.ofEpochSecond(departure.atMs() / 1000)
                    + ". That is final, and its files are left as they are. To add this machine as a new node, start it"
                    + " with an empty --data-dir and --join "
                    + (peers.isEmpty() ? "a member" : Text.escape(peers.get(0).toString())));
        } else if (!isDecided()) {
            knowledge.use(null);
            removal.complete(new Removal(departure.directoryId(), clusterId, peers));
        }
    }

    /**
     * Stops a node that has lost its disk and, started alone, has formed a cluster of its own in a member's place. It
     * takes all of this evidence, so that a node which merely has the member's port goes on: its cluster has never had
     * another node, it has the member's every address and cluster name, and its directory is younger than the member's
     * last sign of life.
     */
    void check(Call.Missing missing, Candidate caller) {
        Candidate self = knowledge.self();
        if (knowledge.isLone()
                && !missing.member().directoryId().equals(self.directoryId())
                && missing.member().addresses().equals(self.addresses())
                && missing.clusterName().equals(self.terms().clusterName())
                && knowledge.store().formattedAtMs() > missing.ranAtMs()) {
            String peer = Text.escape(caller.addresses().peer().toString());
            refuse("This node started empty and formed a new cluster, but it has the addresses of node "
                    + missing.member().id() + " of the running cluster " + Text.quote(missing.clusterName())
                    + ", whose node at " + peer + " is looking for it. Nothing was deleted. To rejoin, start it with an"
                    + " empty --data-dir and --join " + peer + " (if that cluster has lost its majority, run `cluster"
                    + " recover` there first). To run a separate cluster, give another --cluster-name or --port");
        }
    }
}
