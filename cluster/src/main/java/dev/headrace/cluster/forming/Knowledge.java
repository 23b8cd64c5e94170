package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** What this node knows of its own cluster, from its disk and later from its metadata log. The forming service owns it. */
final class Knowledge {
    /** How many members a node turns to at once. */
    private static final int MAX_ACQUAINTANCES = 16;

    private final Candidate self;
    private final Formation.Store store;
    private ClusterImage stored;
    private @Nullable Insider insider;

    Knowledge(Candidate self, Formation.Store store, ClusterImage stored) {
        this.self = self;
        this.store = store;
        this.stored = stored;
    }

    Candidate self() {
        return self;
    }

    Formation.Store store() {
        return store;
    }

    /** Null before the metadata log opens, and once this node has left. */
    @Nullable
    Insider insider() {
        return insider;
    }

    void use(@Nullable Insider next) {
        stored = image();
        insider = next;
    }

    /** It may be old, or show no cluster yet. All that it shows was committed. */
    ClusterImage image() {
        ClusterImage current = insider == null ? stored : insider.cluster().image();
        return current.isFormed() ? current : stored;
    }

    /** The latest list that has this node in it, if there is one. */
    Collection<ClusterNode> members() {
        Ticket ticket = store.ticket();
        Founding founding = store.founding();
        ClusterImage image = image();
        if (image.nodeWithDirectory(self.directoryId()) != null || image.departureOf(self.directoryId()) != null) {
            return image.nodes();
        }
        return ticket != null
                ? ticket.members()
                : founding != null ? founding.command().founders() : List.of();
    }

    /** The peer addresses of the other members that are the most likely to answer. */
    List<Endpoint> acquaintances() {
        return members().stream()
                .filter(node -> !node.directoryId().equals(self.directoryId()))
                .sorted(Comparator.comparing(ClusterNode::isDead))
                .limit(MAX_ACQUAINTANCES)
                .map(node -> node.addresses().peer())
                .toList();
    }

    /** This node as its cluster last knew it, or null. */
    @Nullable
    ClusterNode ownEntry() {
        return members().stream()
                .filter(node -> node.directoryId().equals(self.directoryId()))
                .findAny()
                .orElse(null);
    }

    /** Whether this node has a cluster that has never had another. */
    boolean isLone() {
        return members().size() == 1 && image().departures().isEmpty();
    }

    /**
     * Whether this directory's own metadata shows that its removal was asked for. A backup from before that does not,
     * and may hold what the cluster has deleted since. Just after a start, the stored image can be the later one.
     */
    boolean expectsRemoval() {
        return Stream.of(stored, image()).anyMatch(image -> {
            ClusterNode own = image.nodeWithDirectory(self.directoryId());
            return own != null ? image.standing(own.id()).leaving() : image.departureOf(self.directoryId()) != null;
        });
    }

    /** Whether the directory is, or was, a member's. */
    boolean knows(Uuid directoryId) {
        return image().departureOf(directoryId) != null
                || members().stream().anyMatch(node -> node.directoryId().equals(directoryId));
    }
}
