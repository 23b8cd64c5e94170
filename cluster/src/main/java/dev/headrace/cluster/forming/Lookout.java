package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.protocol.Text;
import dev.headrace.protocol.peer.Peers;
import java.util.List;

/**
 * Keeps a registered node from living in a cluster that has moved on. A node that has departed gets no more metadata,
 * so it may never see that in its own log: while no controller hears it, it asks the other members in turn. Otherwise it
 * calls only the dead ones, which may have been recovered without it, or may have lost their disks, and now
 * and then a live one. The forming service's thread owns it.
 */
final class Lookout {
    static final long INTERVAL_MS = 1_000;
    /** The controller seems to hear a node whose place a copy has taken. */
    private static final int ROUNDS_PER_LIVE_CALL = 10;
    /** How far the controller's clock may be ahead of a node's. */
    private static final long CLOCK_SKEW_MS = 60_000;

    private final Knowledge knowledge;
    private final Dismissal dismissal;
    private final Peers peers;
    private final long incarnation;
    private int lastCalledId;
    private long rounds;

    Lookout(Knowledge knowledge, Dismissal dismissal, Peers peers, long incarnation) {
        this.knowledge = knowledge;
        this.dismissal = dismissal;
        this.peers = peers;
        this.incarnation = incarnation;
    }

    void look() {
        Insider insider = knowledge.insider();
        if (insider == null) {
            return;
        }
        peers.loop().schedule(INTERVAL_MS, this::look);
        ClusterImage image = knowledge.image();
        boolean inTouch = insider.inTouch().getAsBoolean();
        boolean liveOnes = ++rounds % ROUNDS_PER_LIVE_CALL == 0;
        List<ClusterNode> worthCalling = image.nodes().stream()
                .filter(node -> node.id() != insider.cluster().localNodeId() && (!inTouch || node.isDead() != liveOnes))
                .toList();
        if (!worthCalling.isEmpty()) {
            call(
                    worthCalling.stream()
                            .filter(node -> node.id() > lastCalledId)
                            .findFirst()
                            .orElse(worthCalling.get(0)),
                    image);
        }
    }

    private void call(ClusterNode member, ClusterImage image) {
        lastCalledId = member.id();
        long ranAtMs =
                Math.max(member.run().startedAtMs(), image.standing(member.id()).lastSeenAtMs() - CLOCK_SKEW_MS);
        var call = new Call(knowledge.self(), new Call.Missing(image.clusterName(), member, ranAtMs));
        Question.ask(peers, member.addresses().peer(), call, reply -> {
            Introduction answer = reply.answer();
            if (answer != null && knowledge.insider() != null) {
                dismissal.check(answer);
                checkNotSuperseded(answer, image.clusterId());
            }
        });
    }

    /** A copy is let in if this node was too slow to answer it. */
    private void checkNotSuperseded(Introduction answer, String clusterId) {
        if (answer.isIn(clusterId)
                && answer.verdict() instanceof Verdict.Known known
                && known.entry().incarnation() > incarnation) {
            dismissal.refuse("Another process, at "
                    + Text.escape(known.entry().addresses().peer().toString()) + ", has registered as node "
                    + known.entry().id() + " with a copy of this data directory. Keep one of the two, and give the"
                    + " other an empty --data-dir and --join");
        }
    }
}
