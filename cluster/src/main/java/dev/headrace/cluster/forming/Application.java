package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the answers mean for an empty node that may join a cluster which already exists. */
final class Application {
    private final Candidate self;
    private final List<Contact> contacts;
    private final @Nullable Removal removal;
    private final Map<Endpoint, Introduction> answers;
    /** The clusters that are on offer, by an address at which each has answered. */
    private final Map<Endpoint, Founding> clusters = new LinkedHashMap<>();

    Application(Candidate self, List<Contact> contacts, @Nullable Removal removal) {
        this.self = self;
        this.contacts = contacts;
        this.removal = removal;
        answers = Contact.answers(contacts);
        answers.forEach((address, answer) -> {
            Founding founding = answer.founding();
            if (founding != null
                    && (removal == null || answer.isIn(removal.clusterId()))
                    && clusters.values().stream().noneMatch(seen -> answer.isIn(seen.clusterId()))) {
                clusters.put(address, founding);
            }
        });
    }

    /** The one cluster to join, or null. */
    @Nullable
    Founding cluster() {
        return clusters.size() == 1 ? clusters.values().iterator().next() : null;
    }

    /** Whether the seeds may yet form a cluster with this node. */
    boolean leavesForming() {
        return clusters.isEmpty() && removal == null && self.terms().join().isEmpty();
    }

    /** What a member of the cluster has given, or null. */
    @Nullable
    Ticket ticket(Founding cluster) {
        for (Introduction answer : answers.values()) {
            if (answer.isIn(cluster.clusterId()) && answer.verdict() instanceof Verdict.Admitted admitted) {
                for (ClusterNode member : admitted.members()) {
                    if (member.directoryId().equals(self.directoryId())) {
                        return new Ticket(
                                member.id(), admitted.members(), self.terms().listed());
                    }
                }
            }
        }
        return null;
    }

    /** Why waiting would be in vain, or null. */
    @Nullable
    String whyNever() {
        String option = self.terms().option();
        if (clusters.size() > 1) {
            return option + " names nodes of different clusters: "
                    + clusters.entrySet().stream()
                            .map(each -> each.getKey() + " belongs to " + Survey.describe(each.getValue()))
                            .collect(Collectors.joining(", and "))
                    + ". Name only those of the one to join";
        }
        for (Map.Entry<Endpoint, Introduction> each : answers.entrySet()) {
            if (each.getValue().verdict() instanceof Verdict.Refused refused) {
                return "Cannot join the cluster at " + each.getKey() + ". " + Text.escape(refused.why());
            }
        }
        if (!clusters.isEmpty() || removal != null) {
            return null;
        }
        for (Contact contact : contacts) {
            if (contact.wasRejected()) {
                return "Cannot use " + contact.address() + " in " + option + ": " + contact.silence();
            }
        }
        boolean onlyItself =
                answers.size() == contacts.size() && answers.values().stream().allMatch(this::isSelf);
        return onlyItself && !leavesForming()
                ? "--join names only this node itself. Name a member's peer address, or leave --join out to form a new"
                        + " cluster"
                : null;
    }

    private boolean isSelf(Introduction answer) {
        return answer.directoryId().equals(self.directoryId());
    }

    /** Whom joining waits for. */
    String waiting() {
        Founding cluster = cluster();
        List<String> awaited = new ArrayList<>();
        answers.forEach((address, answer) -> {
            if (cluster != null && answer.isIn(cluster.clusterId()) && answer.verdict() instanceof Verdict.Pending p) {
                awaited.add(address + " (" + Text.escape(p.why()) + ")");
            } else if (!isSelf(answer)) {
                awaited.add(
                        address + (answer.founding() == null ? " (it has no cluster yet)" : " (in another cluster)"));
            }
        });
        awaited.addAll(Contact.silent(contacts));
        String line = "Waiting to join through " + String.join(", ", awaited);
        if (cluster != null) {
            return line;
        }
        return removal == null
                ? line + ". --join takes a member's peer port, by default 1000 above its client port"
                : line + ". This node was removed from the cluster " + Text.escape(removal.clusterId())
                        + " and joins only that one again; for anything else, empty its --data-dir";
    }
}
