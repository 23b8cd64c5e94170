package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.controller.Forming;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.peer.Peers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out which cluster a node belongs to, forming or joining it if need be, and from then on tells whoever asks.
 *
 * <p>Each seed asks every address in its list who is there, which is also how it finds itself. Once all report the same
 * directories, the lowest of those decides, stores the {@link Founding} and only then shows it. The others store it as
 * soon as any seed shows it. So a crash loses nothing that another has seen, and two decisions cannot be made: a
 * directory that has one never again reports that it has none, and an emptied one has an id that no decision names.
 *
 * <p>An empty node that is shown a founding without it asks to join, and stores its {@link Ticket}. A node that has a
 * cluster asks the members that it remembers, to learn whether it still is one and to tell them where it is.
 *
 * <p>The forming service's thread owns it; any thread may call its public methods.
 */
public final class Formation {
    private static final Logger LOG = LoggerFactory.getLogger(Formation.class);

    private static final long FIRST_REPORT_MS = 1_000;
    private static final long REPORT_INTERVAL_MS = 10_000;
    /** A seed that gives up answers for this much longer, so that the other seeds see the reason too. */
    private static final long LINGER_MS = 1_000;
    /** Further addresses that answers give are not asked. */
    private static final int MAX_CONTACTS = 96;

    /** Where a node keeps its place in a cluster. A change is on disk when it returns. */
    public interface Store {
        long formattedAtMs();

        @Nullable
        Founding founding();

        @Nullable
        Ticket ticket();

        @Nullable
        Removal removal();

        void found(Founding founding) throws IOException;

        void admit(Founding founding, Ticket ticket) throws IOException;
    }

    /**
     * The cluster that this node belongs to.
     *
     * @param reached the members that have just answered, whose addresses are newer than any that are stored
     */
    public record Result(Founding founding, int nodeId, List<Candidate> reached) {}

    private final Candidate self;
    private final Store store;
    private final Peers peers;
    private final Supplier<Uuid> freshIds;
    private final Knowledge knowledge;
    private final Dismissal dismissal;
    private final List<Contact> listed = new ArrayList<>();
    private final Map<Endpoint, Contact> contacts = new LinkedHashMap<>();
    private final CompletableFuture<Result> result = new CompletableFuture<>();
    private Call.Purpose purpose = new Call.Asking();
    private boolean asking = true;
    private boolean reported;

    /** The image is the one that the directory holds. */
    public Formation(Candidate self, Store store, ClusterImage stored, Peers peers, Supplier<Uuid> freshIds) {
        this.self = self;
        this.store = store;
        this.peers = peers;
        this.freshIds = freshIds;
        knowledge = new Knowledge(self, store, stored);
        dismissal = new Dismissal(knowledge);
    }

    /** Whether no other node can have a say in what this directory is. Call it before {@link #start}. */
    public boolean isOnItsOwn() {
        return self.terms().listed().isEmpty()
                && store.removal() == null
                && (store.founding() == null || knowledge.isLone());
    }

    /**
     * A new node waits for every seed, or to be admitted; one that restarts asks each address once. This never completes
     * after a refusal or a removal.
     */
    public CompletableFuture<Result> start() {
        peers.loop().execute(() -> {
            new Reception(knowledge, dismissal, peers, () -> new Survey(self, listed).found()).open();
            self.terms().listed().forEach(address -> listed.add(contact(address)));
            Removal removal = store.removal();
            if (removal != null) {
                removal.peers().forEach(this::contact);
            }
            contactMembers();
            peers.loop().schedule(FIRST_REPORT_MS, this::report);
            consider();
        });
        return result;
    }

    /** Completes with the cause and the remedy if the node must not run, which may show at any time. */
    public CompletableFuture<String> refusal() {
        return dismissal.refusal();
    }

    /** Completes instead if the node has been removed from its cluster. */
    public CompletableFuture<Removal> removal() {
        return dismissal.removal();
    }

    /** Completes just before the refusal if the node's cluster has been recovered, and the new one awaits it. */
    public CompletableFuture<Kept> kept() {
        return dismissal.kept();
    }

    /** The metadata log is open, so this node can have others admitted. */
    public void enter(Insider insider) {
        peers.loop().execute(() -> knowledge.use(dismissal.isDecided() ? null : insider));
    }

    /** The node has registered with its cluster. */
    public void registered(long incarnation) {
        peers.loop().execute(() -> {
            stopAsking();
            new Lookout(knowledge, dismissal, peers, incarnation).look();
        });
    }

    /** The image shows a departure, which may be this node's. */
    public void checkForDeparture() {
        peers.loop().execute(dismissal::checkImage);
    }

    /** The metadata log is about to close. */
    public void leave() {
        peers.loop().execute(() -> {
            stopAsking();
            knowledge.use(null);
        });
    }

    private void stopAsking() {
        asking = false;
        contacts.values().forEach(Contact::stop);
    }

    private Contact contact(Endpoint address) {
        return contacts.computeIfAbsent(address, unused -> {
            var contact = new Contact(address, peers, () -> new Call(self, purpose), this::consider);
            contact.ask();
            return contact;
        });
    }

    /** This node's own former address is among them, since another process may still be there. */
    private void contactMembers() {
        ClusterNode own = knowledge.ownEntry();
        if (own != null && !knowledge.isLone()) {
            contact(own.addresses().peer());
            knowledge.acquaintances().forEach(this::contact);
        }
    }

    private void consider() {
        dismissal.checkImage();
        // Those on the command line are heard first. If one has recovered the cluster, its old members have no say.
        Contact.answers(listed.stream().allMatch(Contact::wasAsked) ? contacts.values() : listed)
                .values()
                .forEach(this::learnFrom);
        if (dismissal.isDecided()) {
            stopAsking();
        } else if (allAsked()) {
            try {
                String objection = settle();
                if (objection != null) {
                    refuse(objection);
                }
            } catch (IOException | Refusal e) {
                refuse("Cannot form or join the cluster: " + e.getMessage());
            }
        }
    }

    private boolean allAsked() {
        return contacts.values().stream().allMatch(Contact::wasAsked);
    }

    private void learnFrom(Introduction answer) {
        dismissal.check(answer);
        Founding own = store.founding();
        if (own == null || !answer.isIn(own.clusterId())) {
            return;
        }
        Insider insider = knowledge.insider();
        if (insider != null && !answer.directoryId().equals(self.directoryId())) {
            insider.locate()
                    .accept(answer.directoryId(), answer.candidate().addresses().raft());
        }
        if (answer.verdict() instanceof Verdict.Known known && !knowledge.isLone() && contacts.size() < MAX_CONTACTS) {
            contact(known.entry().addresses().peer());
            if (known.controller() != null) {
                contact(known.controller());
            }
        }
    }

    /** Gives the result if there can be one yet. Returns why there never can, or null. */
    private @Nullable String settle() throws IOException {
        boolean wasEmpty = store.founding() == null;
        String objection = wasEmpty ? formOrJoin() : null;
        Founding founding = store.founding();
        if (founding == null) {
            return objection;
        }
        var rollCall = new RollCall(knowledge, founding, listed, contacts.values());
        objection = rollCall.objection();
        if (objection == null && !rollCall.mustWait() && !result.isDone()) {
            purpose = new Call.Returning(founding.clusterId());
            int nodeId = Objects.requireNonNull(knowledge.ownEntry()).id();
            // Seeds that are forming with this one may not have stored the founding yet.
            List<Candidate> reached =
                    wasEmpty && store.ticket() == null ? new Survey(self, listed).candidates() : rollCall.reached();
            result.complete(new Result(founding, nodeId, reached));
            if (store.ticket() != null) {
                contactMembers();
            }
        }
        return objection;
    }

    private @Nullable String formOrJoin() throws IOException {
        var survey = new Survey(self, listed);
        Founding decided = survey.foundingThatNamesThisNode();
        if (decided != null) {
            found(decided);
            return null;
        }
        Application application = application();
        Founding cluster = application.cluster();
        Ticket ticket = cluster == null ? null : application.ticket(cluster);
        if (cluster != null && ticket != null) {
            store.admit(cluster, ticket);
            LOG.info("Joining {} as node {}", Survey.describe(cluster), ticket.nodeId());
            return null;
        }
        purpose = cluster == null ? new Call.Asking() : new Call.Joining(cluster.clusterId());
        String objection = application.whyNever();
        return objection == null && application.leavesForming() ? form(survey) : objection;
    }

    private Application application() {
        return new Application(self, List.copyOf(contacts.values()), store.removal());
    }

    private @Nullable String form(Survey survey) throws IOException {
        if (listed.isEmpty()) {
            store.found(decide(List.of(self), self.terms().settings()));
            return null;
        }
        String objection = survey.whyNotToForm();
        if (objection == null && survey.isThisNodesTurn()) {
            found(decide(survey.candidates(), survey.settings()));
        }
        return objection;
    }

    private void found(Founding decided) throws IOException {
        store.found(decided);
        LOG.info("The {} seeds have agreed to form the cluster {}", listed.size(), decided.clusterId());
    }

    private Founding decide(List<Candidate> candidates, Map<String, String> settings) {
        List<ClusterNode> founders = new ArrayList<>();
        candidates.forEach(candidate -> founders.add(candidate.asNode(founders.size() + 1)));
        return Founding.of(Forming.decide(self.terms().clusterName(), settings, founders, freshIds));
    }

    private void refuse(String why) {
        stopAsking();
        boolean forming = store.founding() == null && !self.terms().seeds().isEmpty();
        peers.loop().schedule(forming ? LINGER_MS : 0, () -> dismissal.refuse(why));
    }

    private void report() {
        if (!asking) {
            return;
        }
        boolean surveyed = allAsked();
        Founding founding = store.founding();
        if (surveyed && founding == null) {
            Application application = application();
            LOG.info("{}", application.leavesForming() ? new Survey(self, listed).waiting() : application.waiting());
        } else if (surveyed && founding != null) {
            var rollCall = new RollCall(knowledge, founding, listed, contacts.values());
            // A start that merely takes its time is not worth a line.
            if (reported || !rollCall.absent().isEmpty()) {
                LOG.info("{}", rollCall.waiting());
            }
        }
        reported |= surveyed;
        peers.loop().schedule(surveyed ? REPORT_INTERVAL_MS : FIRST_REPORT_MS, this::report);
    }
}
