package dev.headrace.cluster.member;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.cluster.command.MarkDead;
import dev.headrace.cluster.command.MarkReturned;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Link;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the controller knows of one node's health. The control loop owns it. */
final class Session implements Channel.Handler {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    /** How many session timeouts a node gets for slow work: its very first start, or applying a change. */
    private static final int PATIENCE = 5;

    private static final long REPROBE_MS = 500;

    private final MetadataLog log;
    private final Scheduler loop;
    private final Channels channels;

    /** All that follows is evidence about the node at this epoch only. */
    private ClusterNode node;

    private long sinceMs;
    private long silentMs;
    private long stalledMs;
    private boolean refused;
    private boolean answeredProbe;
    private boolean back;
    private @Nullable Channel probe;
    private long nextProbeMs = Long.MIN_VALUE;

    private @Nullable Channel uplink;
    private long appliedIndex = -1;
    private OptionalLong heardAtMs = OptionalLong.empty();
    private boolean deciding;

    Session(ClusterNode node, MetadataLog log, Scheduler loop, Channels channels) {
        this.node = node;
        this.log = log;
        this.loop = loop;
        this.channels = channels;
        sinceMs = loop.monotonicMs();
    }

    void update(ClusterNode current) {
        if (current.epoch() == node.epoch()) {
            return;
        }
        if (current.incarnation() != node.incarnation()) {
            uplink = null;
            appliedIndex = -1;
        }
        node = current;
        sinceMs = loop.monotonicMs();
        refused = false;
        answeredProbe = false;
        back = false;
        giveTime();
        close();
    }

    void giveTime() {
        silentMs = 0;
        stalledMs = 0;
    }

    /** Time has passed during which the controller was listening. */
    void observe(long durationMs) {
        silentMs += durationMs;
        stalledMs = appliedIndex < log.appliedIndex() ? stalledMs + durationMs : 0;
    }

    void heard(Channel from, Message.Heartbeat beat) {
        if (beat.incarnation() != node.incarnation()) {
            return;
        }
        uplink = from;
        answeredProbe = false;
        heardAtMs = OptionalLong.of(loop.monotonicMs());
        silentMs = 0;
        refused = false;
        if (beat.appliedIndex() > appliedIndex) {
            appliedIndex = beat.appliedIndex();
            stalledMs = 0;
        }
        // A node that has seen its own death is following the metadata again, and the heartbeat is not an old one.
        back = node.isDead() && beat.seenEpoch() == node.epoch();
    }

    void lost(Channel channel) {
        if (channel.equals(uplink)) {
            uplink = null;
            nextProbeMs = Long.MIN_VALUE;
        }
    }

    boolean isDead() {
        return node.isDead();
    }

    /** Commits what the evidence shows, or looks for more. */
    void judge() {
        if (deciding) {
            return;
        }
        if (node.isDead()) {
            if (back) {
                back = false;
                decide(new MarkReturned(node.id(), node.epoch()), "is back");
            }
            return;
        }
        String cause = causeOfDeath();
        if (cause != null) {
            decide(
                    new MarkDead(node.id(), node.epoch()),
                    node.isAlive() ? "is declared dead: " + cause : "has stopped");
        } else if (uplink == null && probe == null && loop.monotonicMs() >= nextProbeMs) {
            probe = channels.open(node, this);
        }
    }

    private @Nullable String causeOfDeath() {
        long timeoutMs = log.image().settings().get(ClusterSettings.BROKER_SESSION_TIMEOUT_MS);
        if (refused) {
            return "it refuses connections";
        }
        if (silentMs > (node.incarnation() == 0 ? PATIENCE * timeoutMs : timeoutMs)) {
            return "it has been silent for " + silentMs + " ms";
        }
        // It would never learn of the partitions that it is given to lead.
        return stalledMs > PATIENCE * timeoutMs ? "it has applied no metadata for " + stalledMs + " ms" : null;
    }

    private void decide(Command<Outcome> command, String news) {
        deciding = true;
        var unused = log.append(command)
                .whenCompleteAsync(
                        (committed, failure) -> {
                            // After a failure the evidence still stands, and the next tick acts on it.
                            deciding = false;
                            if (committed != null && committed.reply().isDone()) {
                                LOG.info("Node {} {}", node.id(), news);
                            }
                        },
                        loop);
    }

    /** Whether a reply that rests on this index must wait for the node. */
    boolean isAwaitedFor(long index) {
        return node.isAlive() && appliedIndex < index;
    }

    void askToConfirm(long index) {
        if (uplink != null && isAwaitedFor(index)) {
            uplink.send(new Message.AwaitingApply(index));
        }
    }

    /** Whether the node's present run sends its heartbeats on this channel. */
    boolean isOn(Channel channel) {
        return channel.equals(uplink);
    }

    /** Whether the node is in touch now, and has been alive without a break for so long, or ever since it joined. */
    boolean isSteadyFor(long durationMs) {
        return node.isAlive()
                && uplink != null
                && silentMs <= 3 * Uplink.HEARTBEAT_INTERVAL_MS
                && (node.epoch() <= 1 || loop.monotonicMs() - sinceMs >= durationMs);
    }

    /** Whether its process has answered since its last heartbeat, as one does that is recovering its logs. */
    boolean seemsToBeStarting() {
        return answeredProbe;
    }

    OptionalLong heardAtMs() {
        return heardAtMs;
    }

    void close() {
        if (probe != null) {
            probe.close();
            probe = null;
        }
    }

    @Override
    public void opened(Channel channel) {
        close();
        answeredProbe = true;
        nextProbeMs = loop.monotonicMs() + REPROBE_MS;
    }

    @Override
    public void received(Channel channel, Message message) {
        // A probe is closed as soon as it opens.
    }

    @Override
    public void ended(Channel channel, Link.End end) {
        probe = null;
        if (end == Link.End.REFUSED && uplink == null) {
            refused = true;
            judge();
        }
    }
}
