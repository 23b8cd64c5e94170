package dev.headrace.server.report;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.member.Member;
import dev.headrace.cluster.raft.RatisLog;
import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.protocol.peer.Peers;
import dev.headrace.replication.Replicas;
import dev.headrace.server.http.Problem;
import dev.headrace.server.http.Route;
import dev.headrace.server.http.Serving;
import dev.headrace.server.metrics.Metrics;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Everything through which a node is observed. Each part begins as early as it can, because a node that waits for a
 * quorum is just the one that people ask about. Its methods are called in order, as the node starts and stops.
 */
public final class Reporting implements AutoCloseable {
    private static final long STOP_SECONDS = 2;
    private static final long AUDIT_FLUSH_MS = 500;

    /** One thread, so that reports take a core at most. After the stop nobody is left to read a result. */
    private final ScheduledThreadPoolExecutor worker = new ScheduledThreadPoolExecutor(
            1, new DefaultThreadFactory("headrace-reports", true), new ThreadPoolExecutor.DiscardPolicy());

    private final Deque<Runnable> undo = new ArrayDeque<>();
    private final Serving<Reports> served = new Serving<>();
    private final ClusterApi api;
    private final Metrics metrics;
    private @Nullable Reports reports;
    private volatile @Nullable Audit audit;

    public Reporting(Catalogue nodeCatalogue, Settings nodeSettings, Metrics metrics) {
        this.api = new ClusterApi(nodeCatalogue, nodeSettings, served);
        this.metrics = metrics;
        worker.setRemoveOnCancelPolicy(true);
        worker.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    public List<Route> routes() {
        return api.routes();
    }

    /** It throws {@link Problem#notReady} unless this node has its cluster. */
    public Audit audit() {
        Audit open = audit;
        if (open == null || !Objects.requireNonNull(reports).image().isFormed()) {
            throw Problem.notReady();
        }
        return open;
    }

    /** Empty until the image has come as far as this node's admission, before which it may not show that logins are on. */
    public ClusterImage imageForRights() {
        Reports source = reports;
        if (source == null) {
            return ClusterImage.EMPTY;
        }
        ClusterImage image = source.image();
        return image.node(source.localId()) != null || image.departure(source.localId()) != null
                ? image
                : ClusterImage.EMPTY;
    }

    /** The nodes, with which of them answer just now. Only after {@link #watch}. */
    public CompletableFuture<NodeList> nodes() {
        Reports source = Objects.requireNonNull(reports);
        return source.admit(() -> source.census(Census::nodes));
    }

    /** For reports whose work grows with the number of partitions. */
    public Executor worker() {
        return worker;
    }

    /** As soon as the metadata log is open. */
    public void watch(RatisLog log, Member member, Peers peers) {
        reports = new Reports(log, member, peers, worker);
        audit = new Audit(member, peers.loop(), Uuid::randomUuid);
        reports.answerOtherNodes();
        served.begin(reports);
        metrics.add(new ReplicationMetrics(log));
        var switches = new LogSwitches(reports, worker);
        undo.push(switches::restore);
        follow(log.subscribe(switches));
    }

    /** Once the node serves clients. Its image is current by now, so the log does not retell history. */
    public void ready(RatisLog log, Replicas replicas) {
        Reports source = Objects.requireNonNull(reports);
        source.include(replicas);
        var changes = new ChangeLog();
        follow(log.subscribe(changes));
        log.onLeadershipChange(() -> changes.controllerIs(log.leadership()));
        changes.controllerIs(log.leadership());
        worker.execute(() -> NodeBean.register(source));
        undo.push(() -> worker.execute(() -> NodeBean.unregister(source)));
    }

    private void follow(Cluster.Subscription subscription) {
        undo.push(subscription::close);
    }

    @Override
    public void close() throws InterruptedException, TimeoutException {
        served.end();
        Audit open = audit;
        audit = null;
        if (open != null) {
            open.close()
                    .copy()
                    .completeOnTimeout(null, AUDIT_FLUSH_MS, TimeUnit.MILLISECONDS)
                    .join();
        }
        while (!undo.isEmpty()) {
            undo.pop().run();
        }
        worker.shutdown();
        if (!worker.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS)) {
            throw new TimeoutException("a report is still being made");
        }
    }
}
