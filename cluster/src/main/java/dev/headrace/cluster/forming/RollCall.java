package dev.headrace.cluster.forming;

import dev.headrace.cluster.Endpoint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the answers mean for a node whose directory already has a cluster. */
final class RollCall {
    private final Knowledge knowledge;
    private final Candidate self;
    private final Founding own;
    private final Map<Endpoint, Introduction> listed;
    private final Map<Endpoint, Introduction> all;
    private final List<String> silent;

    /** The listed contacts are those on the command line. The rest are members. */
    RollCall(Knowledge knowledge, Founding own, Collection<Contact> listed, Collection<Contact> all) {
        this.knowledge = knowledge;
        this.self = knowledge.self();
        this.own = own;
        this.listed = Contact.answers(listed);
        this.all = Contact.answers(all);
        // Silence at its own former address is good news.
        Endpoint former =
                Objects.requireNonNull(knowledge.ownEntry()).addresses().peer();
        this.silent = Contact.silent(all.stream()
                .filter(contact ->
                        listed.contains(contact) || !contact.address().equals(former))
                .toList());
    }

    /** The members that have answered. */
    List<Candidate> reached() {
        return all.values().stream()
                .filter(answer -> answer.isIn(own.clusterId()))
                .map(Introduction::candidate)
                .toList();
    }

    /** A lone node that is given others to work with may be on the wrong directory, and only they can tell. */
    boolean mustWait() {
        return knowledge.isLone()
                && !self.terms().isAlone()
                && listed.size() < self.terms().listed().size();
    }

    /** The addresses at which no member answers, each with the reason. */
    List<String> absent() {
        List<String> absent = new ArrayList<>(silent);
        all.forEach((address, answer) -> {
            if (answer.founding() != null && !answer.isIn(own.clusterId())) {
                absent.add(address + " (a node of another cluster is there)");
            }
        });
        return absent;
    }

    /** Whom the start waits for. */
    String waiting() {
        String absent = String.join(", ", absent());
        if (mustWait()) {
            return "Waiting for " + absent + ": the data directory holds a cluster of one node, and those in "
                    + self.terms().option() + " may have another";
        }
        return absent.isEmpty()
                ? "Waiting for the controller, which must be able to reach this node's Raft port at "
                        + self.addresses().raft()
                : "Waiting for a majority of the voters; no answer from " + absent;
    }

    /** Why this node must not run, or null. */
    @Nullable
    String objection() {
        String foreign = whyForeign();
        return foreign != null ? foreign : whyCopy();
    }

    private @Nullable String whyCopy() {
        for (Map.Entry<Endpoint, Introduction> each : all.entrySet()) {
            Candidate other = each.getValue().candidate();
            // A copy that was recovered is a node of another cluster, and may run beside its original.
            if (other.directoryId().equals(self.directoryId())
                    && !other.runId().equals(self.runId())
                    && (own.predecessors().isEmpty() || each.getValue().isIn(own.clusterId()))) {
                return "The data directory is a copy of that of the node at " + each.getKey()
                        + ", which is running. Nothing was changed. To add a node, give it an empty --data-dir and"
                        + " --join " + each.getKey() + "; to move that one, stop it first";
            }
        }
        return null;
    }

    /** The odd one out is the one that is wrong. */
    private @Nullable String whyForeign() {
        Ticket ticket = knowledge.store().ticket();
        if (ticket != null && ticket.via().equals(self.terms().listed())) {
            // It joined with this very list, whoever has those addresses by now.
            return null;
        }
        long ownSide = othersIn(own) + (listed.values().stream().anyMatch(this::isSelf) ? 1 : 0);
        for (Map.Entry<Endpoint, Introduction> each : listed.entrySet()) {
            Founding other = each.getValue().founding();
            if (other != null
                    && isStranger(each.getValue(), other)
                    && (knowledge.isLone() || othersIn(other) > ownSide)) {
                String option = self.terms().option();
                return "The data directory belongs to " + Survey.describe(own) + ", but "
                        + (self.terms().join().isEmpty() ? "the seed " : "") + each.getKey() + " belongs to "
                        + Survey.describe(other) + ". Check --data-dir and " + option
                        + "; only an empty directory can join";
            }
        }
        return null;
    }

    /** Not a node on the other side of a recovery, nor a member that has lost its disk and started alone. */
    private boolean isStranger(Introduction answer, Founding its) {
        boolean inMembersPlace = its.command().founders().size() == 1
                && !knowledge.isLone()
                && knowledge.members().stream()
                        .anyMatch(node ->
                                node.addresses().equals(answer.candidate().addresses()));
        return !answer.isIn(own.clusterId())
                && !knowledge.knows(answer.directoryId())
                && !(answer.verdict() instanceof Verdict.Known)
                && !inMembersPlace;
    }

    private long othersIn(Founding cluster) {
        return listed.values().stream()
                .filter(answer -> !isSelf(answer) && answer.isIn(cluster.clusterId()))
                .count();
    }

    private boolean isSelf(Introduction answer) {
        return answer.directoryId().equals(self.directoryId());
    }
}
