package dev.headrace.cluster.member;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.cluster.balance.MoveReport;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A node's channel to the controller, which carries its heartbeats and its commands. The control loop owns it. */
final class Uplink implements Channel.Handler {
    static final long HEARTBEAT_INTERVAL_MS = 200;

    private record HeardAges(Map<Integer, Long> agesMs, long atMs) {}

    private final MetadataLog log;
    private final Scheduler loop;
    private final Channels channels;
    private final Submissions submissions;
    private final Supplier<Message.Heartbeat> heartbeat;
    private final LoadReports loadReports;
    private final MoveQuestions moveQuestions;

    private int controllerId = MetadataLog.Leadership.UNKNOWN;
    private long term;
    private @Nullable Channel channel;
    private long heardAtMs;
    private long nextHeartbeatMs = Long.MIN_VALUE;
    private volatile HeardAges ages = new HeardAges(Map.of(), 0);

    /** The indexes that the controller waits for. */
    private final List<CompletableFuture<Void>> applying = new ArrayList<>();

    Uplink(
            MetadataLog log,
            Scheduler loop,
            Channels channels,
            Submissions submissions,
            Supplier<Message.Heartbeat> heartbeat,
            LoadReports loadReports) {
        this.log = log;
        this.loop = loop;
        this.channels = channels;
        this.submissions = submissions;
        this.heartbeat = heartbeat;
        this.loadReports = loadReports;
        moveQuestions = new MoveQuestions(loop);
    }

    /** While no leader is known the last one still gets heartbeats: the doubt may be this node's alone. */
    void follow(int leaderId, long leaderTerm) {
        if (leaderId != MetadataLog.Leadership.UNKNOWN && (leaderId != controllerId || leaderTerm != term)) {
            controllerId = leaderId;
            term = leaderTerm;
            disconnect();
        }
        long nowMs = loop.monotonicMs();
        ClusterImage image = log.image();
        if (channel != null && nowMs - heardAtMs > image.settings().get(ClusterSettings.BROKER_SESSION_TIMEOUT_MS)) {
            // A link can fall silent without closing.
            disconnect();
        }
        ClusterNode controller = image.node(controllerId);
        if (channel == null && controller != null) {
            heardAtMs = nowMs;
            channel = channels.open(controller, this);
        } else if (nowMs >= nextHeartbeatMs) {
            sendHeartbeat();
        }
    }

    void sendHeartbeat() {
        if (channel != null) {
            nextHeartbeatMs = loop.monotonicMs() + HEARTBEAT_INTERVAL_MS;
            channel.send(heartbeat.get());
            Message.Load load = loadReports.next(loop.monotonicMs());
            if (load != null) {
                channel.send(load);
            }
        }
    }

    /** See {@link MoveQuestions#ask}. */
    void askAboutMoves(CompletableFuture<@Nullable MoveReport> answer) {
        moveQuestions.ask(channel, answer);
    }

    void disconnect() {
        if (channel != null) {
            channel.close();
            channel = null;
        }
        submissions.sendThrough(null);
        loadReports.stop();
        moveQuestions.giveUp();
        applying.forEach(wait -> wait.cancel(false));
        applying.clear();
    }

    /** Any thread may call this. */
    Map<Integer, Long> agesMs() {
        HeardAges heard = ages;
        long sinceMs = loop.monotonicMs() - heard.atMs();
        Map<Integer, Long> current = new TreeMap<>();
        heard.agesMs().forEach((nodeId, ageMs) -> current.put(nodeId, ageMs + sinceMs));
        return current;
    }

    /** Likewise for one node; {@link Long#MAX_VALUE} if it has never been heard. */
    long ageMs(int nodeId) {
        HeardAges heard = ages;
        Long ageMs = heard.agesMs().get(nodeId);
        return ageMs == null ? Long.MAX_VALUE : ageMs + loop.monotonicMs() - heard.atMs();
    }

    @Override
    public void opened(Channel opened) {
        heardAtMs = loop.monotonicMs();
        sendHeartbeat();
        submissions.sendThrough(opened);
    }

    @Override
    public void received(Channel from, Message message) {
        heardAtMs = loop.monotonicMs();
        if (message instanceof Message.Ages told) {
            ages = new HeardAges(told.agesMs(), heardAtMs);
        } else if (message instanceof Message.AskLoad) {
            loadReports.start(heardAtMs);
        } else if (message instanceof Message.MovesTold told) {
            moveQuestions.finish(told.callId(), told.report());
        } else if (message instanceof Message.Accepted accepted) {
            submissions.accepted(accepted);
        } else if (message instanceof Message.Refused refused) {
            submissions.refused(refused);
        } else if (message instanceof Message.AwaitingApply awaiting && applying.size() < Submissions.MAX_WAITING) {
            // Past that limit the regular heartbeats tell the controller, a little later.
            CompletableFuture<Void> wait = log.whenApplied(awaiting.index());
            applying.add(wait);
            var unused = wait.thenRunAsync(
                    () -> {
                        applying.removeIf(CompletableFuture::isDone);
                        sendHeartbeat();
                    },
                    loop);
        }
    }

    @Override
    public void ended(Channel ended, Link.End end) {
        disconnect();
    }
}
