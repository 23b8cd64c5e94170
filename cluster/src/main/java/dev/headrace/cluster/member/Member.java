package dev.headrace.cluster.member;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.LocalLogs;
import dev.headrace.cluster.LogEnd;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.cluster.RemoteLogs;
import dev.headrace.cluster.balance.MoveCensus;
import dev.headrace.cluster.balance.MoveReport;
import dev.headrace.cluster.balance.Moves;
import dev.headrace.cluster.command.GiveUpLeaderships;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.command.RegisterNode;
import dev.headrace.cluster.command.ReportDamage;
import dev.headrace.cluster.format.CommandFormat;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a node, as a part of its cluster. Any thread may call it and nothing blocks; its state belongs to the
 * control loop, on which its futures complete.
 */
public final class Member implements Cluster, Moves, RemoteLogs {
    /** For {@link #register}, when the last run did not stop in order. */
    public static final long UNCLEAN = -1;

    /** How long {@link #retire} makes its caller wait. */
    public static final long RETIRE_TIMEOUT_MS = 5000;

    static final long UNREGISTERED = -1;
    static final long TICK_MS = 100;

    private static final long OUT_OF_TOUCH_MS = 2_000;
    private static final Logger LOG = LoggerFactory.getLogger(Member.class);

    private final MetadataLog log;
    private final Scheduler loop;
    private final ClusterNode self;
    private final long startedAtMs;
    private final Channels channels;
    private final Submissions submissions;
    private final Uplink uplink;
    private final DiskErrors diskErrors;

    private @Nullable Controller controller;
    private Scheduler.@Nullable Timer ticker;
    private long incarnation = UNREGISTERED;
    private volatile @Nullable LocalLogs logs;
    private volatile Executor planning = Runnable::run;
    private volatile boolean closed;

    /** The node is described by {@code self}, whose epoch does not matter. */
    public Member(MetadataLog log, Peers control, ClusterNode self) {
        this.log = log;
        this.loop = control.loop();
        this.self = self;
        startedAtMs = loop.wallClockMs();
        channels = new Channels(control, self.id(), new Inbound());
        submissions = new Submissions(log, loop);
        uplink = new Uplink(log, loop, channels, submissions, this::heartbeat, new LoadReports(() -> logs));
        diskErrors = new DiskErrors(this, loop);
    }

    /** Starts to answer other nodes, and to be the controller whenever this node leads the log. */
    public void start() {
        log.onLeadershipChange(() -> whileOpen(this::step));
        whileOpen(() -> {
            channels.accept();
            tick();
        });
    }

    /**
     * Registers this run, and gives the node as registered. It keeps trying for as long as there is no controller, and
     * fails with a {@link Refusal} if the cluster rejects the node or this member is closed.
     *
     * @param cleanIncarnation that of the last run, if it stopped in order and left its logs whole; else {@link #UNCLEAN}
     */
    public CompletableFuture<ClusterNode> register(long cleanIncarnation) {
        var registered = new CompletableFuture<ClusterNode>();
        onLoop(
                () -> attemptRegistration(cleanIncarnation, registered),
                () -> registered.completeExceptionally(stopping()));
        return registered;
    }

    /** From now on moves are planned and counted there, since that takes long on a large cluster. */
    public void planOn(Executor executor) {
        planning = executor;
    }

    /** From now on the controller can ask about this node's logs. */
    public void serve(LocalLogs localLogs) {
        logs = localLogs;
    }

    /**
     * Hands over this node's leaderships for the rest of this run, as before a stop or after its store has failed. It
     * tells within {@link #RETIRE_TIMEOUT_MS} whether that is committed, and goes on trying if it is not.
     */
    public CompletableFuture<Boolean> retire() {
        var retired = new CompletableFuture<Boolean>();
        onLoop(
                () -> {
                    if (incarnation == UNREGISTERED) {
                        retired.complete(false);
                        return;
                    }
                    Scheduler.Timer timeout = loop.schedule(RETIRE_TIMEOUT_MS, () -> retired.complete(false));
                    var unused = insist(new GiveUpLeaderships(self.id(), incarnation))
                            .whenComplete((outcome, failure) -> {
                                timeout.cancel();
                                retired.complete(outcome != null && outcome.isDone());
                            });
                },
                () -> retired.complete(false));
        return retired;
    }

    /** A write to this node's disk has failed, so it drains itself if it may, and a restart does not hide that. */
    public void diskFailed() {
        whileOpen(diskErrors::writeFailed);
    }

    /** Fails the commands that wait, and ends all links and timers. */
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        loop.execute(() -> {
            if (ticker != null) {
                ticker.cancel();
            }
            resign();
            uplink.disconnect();
            channels.close();
            submissions.failAll(stopping());
        });
    }

    /** The node that leads the metadata log as far as this one knows, or -1. */
    public int controllerId() {
        return leaderOf(log.leadership());
    }

    /** The nodes that vote in the metadata log, as far as this one knows. */
    public Set<Integer> voters() {
        return log.voters();
    }

    /** How long ago the controller is last known to have heard each node. One that it has never heard is left out. */
    public Map<Integer, Long> heartbeatAgesMs() {
        return uplink.agesMs();
    }

    /** Whether a controller has lately heard this node. */
    public boolean isInTouch() {
        return uplink.ageMs(self.id()) < OUT_OF_TOUCH_MS;
    }

    @Override
    public int localNodeId() {
        return self.id();
    }

    @Override
    public ClusterImage image() {
        return log.image();
    }

    @Override
    public Subscription subscribe(Listener listener) {
        return log.subscribe(listener);
    }

    @Override
    public <R> CompletableFuture<R> submit(Command<R> command) {
        int sizeBytes = CommandFormat.encode(command).length;
        if (sizeBytes > MetadataLog.MAX_COMMAND_BYTES) {
            return CompletableFuture.failedFuture(new Refusal(
                    Errors.POLICY_VIOLATION,
                    "The change takes " + sizeBytes + " bytes, and the limit is " + MetadataLog.MAX_COMMAND_BYTES
                            + "; split it up"));
        }
        if (command instanceof ReportDamage damage) {
            whileOpen(() -> diskErrors.damaged(damage.partitions()));
        }
        var result = new CompletableFuture<R>();
        onLoop(() -> submissions.add(command, result), () -> result.completeExceptionally(stopping()));
        return result;
    }

    @Override
    public CompletableFuture<Map<PartitionId, LogEnd>> ends(ClusterNode node, Map<PartitionId, Integer> leaderEpochs) {
        var answer = new CompletableFuture<Map<PartitionId, LogEnd>>();
        var inquiry = new Inquiry(node, new Message.AskEnds(leaderEpochs), answer);
        onLoop(() -> inquiry.start(channels, loop), () -> answer.complete(Map.of()));
        return answer;
    }

    @Override
    public CompletableFuture<MoveReport> moveReport() {
        var answer = new CompletableFuture<@Nullable MoveReport>();
        onLoop(() -> uplink.askAboutMoves(answer), () -> answer.complete(null));
        return answer.thenCompose(report -> report != null
                ? CompletableFuture.completedFuture(report)
                : CompletableFuture.supplyAsync(() -> MoveCensus.unmeasured(image()), planning));
    }

    private void tick() {
        ticker = loop.schedule(TICK_MS, this::tick);
        step();
    }

    private void step() {
        MetadataLog.Leadership leadership = log.leadership();
        if (controller != null && (!leadership.leading() || controller.term() != leadership.term())) {
            resign();
        }
        if (controller == null && leadership.leading()) {
            LOG.debug("This node is the controller in term {}", leadership.term());
            controller = new Controller(log, loop, channels, this, task -> planning.execute(task), leadership.term());
        }
        uplink.follow(leaderOf(leadership), leadership.term());
        submissions.tick();
        diskErrors.tick(incarnation);
        if (controller != null) {
            controller.tick();
        }
    }

    private int leaderOf(MetadataLog.Leadership leadership) {
        return leadership.leading() ? self.id() : leadership.leaderId();
    }

    private void resign() {
        if (controller != null) {
            controller.close();
            controller = null;
        }
    }

    private Message.Heartbeat heartbeat() {
        ClusterNode known = image().node(self.id());
        return new Message.Heartbeat(self.id(), incarnation, known == null ? 0 : known.epoch(), log.appliedIndex());
    }

    private void attemptRegistration(long cleanIncarnation, CompletableFuture<ClusterNode> registered) {
        step();
        // If the image is behind, the reply is STALE, and comes once the image has caught up.
        ClusterNode known = image().node(self.id());
        ClusterNode node = self.startedAt(known == null ? 1 : known.epoch() + 1, startedAtMs);
        boolean clean = known != null && known.incarnation() == cleanIncarnation;
        var unused = insist(new RegisterNode(node, clean)).whenComplete((outcome, failure) -> {
            if (failure != null) {
                registered.completeExceptionally(failure);
            } else if (outcome.isDone()) {
                incarnation = node.incarnation();
                uplink.sendHeartbeat();
                registered.complete(node);
            } else if (outcome.equals(Outcome.STALE) || known == null) {
                retryRegistration(outcome, cleanIncarnation, registered);
            } else {
                registered.completeExceptionally(rejection(outcome));
            }
        });
    }

    private void retryRegistration(Outcome outcome, long cleanIncarnation, CompletableFuture<ClusterNode> registered) {
        if (image().isFormed() && image().node(self.id()) == null) {
            registered.completeExceptionally(rejection(outcome));
        } else {
            onLoop(
                    () -> attemptRegistration(cleanIncarnation, registered),
                    () -> registered.completeExceptionally(stopping()));
        }
    }

    /** Submits the command again whenever its time is up. */
    private CompletableFuture<Outcome> insist(Command<Outcome> command) {
        var result = new CompletableFuture<Outcome>();
        insist(command, result);
        return result;
    }

    private void insist(Command<Outcome> command, CompletableFuture<Outcome> result) {
        var unused = submit(command).whenComplete((outcome, failure) -> {
            if (failure == null) {
                result.complete(outcome);
            } else if (!closed && failure instanceof Refusal refusal && refusal.error() == Errors.REQUEST_TIMED_OUT) {
                loop.schedule(TICK_MS, () -> insist(command, result));
            } else {
                result.completeExceptionally(failure);
            }
        });
    }

    private void whileOpen(Runnable task) {
        onLoop(task, () -> {});
    }

    /** The loop may be gone once this member is closed, so nothing is given to it then. */
    private void onLoop(Runnable task, Runnable ifClosed) {
        if (closed) {
            ifClosed.run();
        } else {
            loop.execute(() -> (closed ? ifClosed : task).run());
        }
    }

    private static Refusal rejection(Outcome outcome) {
        return new Refusal(outcome.error(), "This node could not register: " + outcome.message());
    }

    private static Refusal stopping() {
        return new Refusal(
                Errors.REQUEST_TIMED_OUT,
                "This node is stopping, and the change may or may not be made; ask another node");
    }

    /** Answers on the channels that other nodes open, and on this node's to itself. */
    private final class Inbound implements Channel.Handler {
        @Override
        public void received(Channel channel, Message message) {
            if (message instanceof Message.Heartbeat beat && controller != null) {
                controller.heard(channel, beat);
            } else if (message instanceof Message.Submit submit) {
                append(channel, submit.callId(), submit.command());
            } else if (message instanceof Message.AskEnds ask) {
                answer(channel, ask);
            } else if (controller != null) {
                controller.received(channel, message);
            }
        }

        @Override
        public void ended(Channel channel, Link.End end) {
            if (controller != null) {
                controller.lost(channel);
            }
        }

        private <R> void append(Channel channel, long callId, Command<R> command) {
            var unused = log.append(command)
                    .whenCompleteAsync(
                            (committed, failure) -> {
                                if (failure != null) {
                                    channel.send(refusal(callId, failure));
                                    return;
                                }
                                Runnable reply = () -> channel.send(
                                        new Message.Accepted(callId, committed.index(), committed.reply()));
                                if (controller != null && command.isAdministrative()) {
                                    controller.onceApplied(committed.index(), reply);
                                } else {
                                    reply.run();
                                }
                            },
                            loop);
        }

        private Message.Refused refusal(long callId, Throwable failure) {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
            if (cause instanceof Refusal refusal) {
                // This node's log has failed. The sender waits for the next controller, if there can be one.
                boolean replaced = refusal.error() == Errors.KAFKA_STORAGE_ERROR
                        && image().nodes().size() > 1;
                return new Message.Refused(
                        callId, replaced ? Errors.NOT_CONTROLLER : refusal.error(), refusal.getMessage());
            }
            LOG.error("A metadata change failed", failure);
            return new Message.Refused(
                    callId, Errors.UNKNOWN_SERVER_ERROR, "The change failed; see the log of node " + self.id());
        }

        private void answer(Channel channel, Message.AskEnds ask) {
            LocalLogs local = logs;
            if (local == null) {
                channel.send(new Message.Ends(incarnation, Map.of()));
                return;
            }
            var unused = local.ends(ask.leaderEpochs())
                    .whenCompleteAsync(
                            (ends, failure) -> {
                                if (failure != null) {
                                    LOG.warn("Could not tell an election where this node's logs end", failure);
                                }
                                channel.send(new Message.Ends(incarnation, failure == null ? ends : Map.of()));
                            },
                            loop);
        }
    }
}
