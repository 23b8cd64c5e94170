package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.controller.Forming;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out which cluster a node belongs to, forming it if need be, and from then on tells whoever asks.
 *
 * <p>Each seed asks every address in its list who is there, which is also how it finds itself. Once all report the same
 * directories, the lowest of those decides, stores the {@link Founding} and only then shows it. The others store it as
 * soon as any seed shows it. So a crash loses nothing that another has seen, and two decisions cannot be made: a
 * directory that has one never again reports that it has none, and an emptied one has an id that no decision names.
 *
 * <p>The forming service's thread owns it; any thread may call its public methods.
 */
public final class Formation {
    private static final Logger LOG = LoggerFactory.getLogger(Formation.class);
    private static final long FIRST_REPORT_MS = 1_000;
    private static final long REPORT_INTERVAL_MS = 10_000;

    /** A node that gives up answers for this much longer, so that the other seeds see the reason too. */
    private static final long LINGER_MS = 1_000;

    /** How long a caller may keep its link. */
    private static final long LINK_TIMEOUT_MS = 5_000;

    /** Where a node keeps its founding. */
    public interface Store {
        @Nullable
        Founding founding();

        /** Returns once it is on disk. */
        void found(Founding founding) throws IOException;
    }

    /**
     * The cluster that this node belongs to.
     *
     * @param reached the seeds that have just answered, whose addresses are newer than any that are stored
     */
    public record Result(Founding founding, List<Candidate> reached) {}

    private final Candidate self;
    private final Store store;
    private final Peers peers;
    private final Supplier<Uuid> freshIds;
    private final List<Seed> seeds = new ArrayList<>();
    private final CompletableFuture<Result> result = new CompletableFuture<>();
    private final CompletableFuture<String> refusal = new CompletableFuture<>();
    private boolean asking = true;

    public Formation(Candidate self, Store store, Peers peers, Supplier<Uuid> freshIds) {
        this.self = self;
        this.store = store;
        this.peers = peers;
        this.freshIds = freshIds;
        self.terms().seeds().forEach(address -> seeds.add(new Seed(address, peers, this::consider)));
    }

    /** A new node waits for every seed; one that restarts asks each once. This never completes after a refusal. */
    public CompletableFuture<Result> start() {
        peers.loop().execute(() -> {
            peers.accept(Caller::new);
            seeds.forEach(Seed::ask);
            peers.loop().schedule(FIRST_REPORT_MS, this::report);
            consider();
        });
        return result;
    }

    /** Completes with the cause and the remedy if the node must not run, which may show until {@link #stopAsking}. */
    public CompletableFuture<String> refusal() {
        return refusal;
    }

    /** The node has registered with its cluster. */
    public void stopAsking() {
        peers.loop().execute(this::stop);
    }

    private void stop() {
        asking = false;
        seeds.forEach(Seed::stop);
    }

    private void consider() {
        if (!seeds.stream().allMatch(Seed::wasAsked)) {
            return;
        }
        var survey = new Survey(self, seeds);
        try {
            Founding stored = store.founding();
            String objection = stored != null ? survey.whyForeign(stored) : form(survey);
            Founding founding = store.founding();
            if (objection != null) {
                refuse(objection);
            } else if (founding != null) {
                result.complete(new Result(founding, survey.candidates()));
            }
        } catch (IOException | Refusal e) {
            refuse("Cannot form the cluster: " + e.getMessage());
        }
    }

    /** Stores a founding if there can be one yet. Returns why there never can, or null. */
    private @Nullable String form(Survey survey) throws IOException {
        if (seeds.isEmpty()) {
            store.found(decide(List.of(self), self.terms().settings()));
            return null;
        }
        Founding decided = survey.foundingThatNamesThisNode();
        if (decided == null) {
            String objection = survey.whyNotToForm();
            if (objection != null || !survey.isThisNodesTurn()) {
                return objection;
            }
            decided = decide(survey.candidates(), survey.settings());
        }
        store.found(decided);
        LOG.info("The {} seeds have agreed to form the cluster {}", seeds.size(), decided.clusterId());
        return null;
    }

    private Founding decide(List<Candidate> candidates, Map<String, String> settings) {
        List<ClusterNode> founders = new ArrayList<>();
        candidates.forEach(candidate -> founders.add(candidate.asNode(founders.size() + 1)));
        return Founding.of(Forming.decide(self.terms().clusterName(), settings, founders, freshIds));
    }

    private void refuse(String why) {
        stop();
        peers.loop().schedule(seeds.isEmpty() ? 0 : LINGER_MS, () -> refusal.complete(why));
    }

    private void report() {
        if (!asking) {
            return;
        }
        boolean surveyed = seeds.stream().allMatch(Seed::wasAsked);
        var survey = new Survey(self, seeds);
        if (surveyed && store.founding() == null) {
            LOG.info("{}", survey.waiting());
        } else if (surveyed && !survey.silent().isEmpty()) {
            LOG.info("Waiting for a majority of the voters; no answer from {}", String.join(", ", survey.silent()));
        }
        peers.loop().schedule(surveyed ? REPORT_INTERVAL_MS : FIRST_REPORT_MS, this::report);
    }

    /** Opening a link is the question. */
    private final class Caller implements Link.Listener {
        @Override
        public void opened(Link link, Hello peer) {
            var introduction = new Introduction(self, new Survey(self, seeds).found(), store.founding());
            link.send(Unpooled.wrappedBuffer(introduction.encode()));
            link.flush();
            peers.loop().schedule(LINK_TIMEOUT_MS, link::close);
        }

        @Override
        public void received(ByteBuf message) {
            message.release();
        }

        @Override
        public void closed(Link.End end, String detail) {
            // Nothing was kept for it.
        }
    }
}
