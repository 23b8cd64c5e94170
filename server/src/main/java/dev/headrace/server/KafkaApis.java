package dev.headrace.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.controller.ViewAdmin;
import dev.headrace.cluster.member.Member;
import dev.headrace.cluster.raft.QuorumStatus;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.protocol.Scheduler;
import dev.headrace.replication.Replicas;
import dev.headrace.server.api.ApiTable;
import dev.headrace.server.api.Gatekeeper;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.acls.AclHandlers;
import dev.headrace.server.api.admin.AdminHandlers;
import dev.headrace.server.api.admin.DescribeQuorumHandler;
import dev.headrace.server.api.groups.FindCoordinatorHandler;
import dev.headrace.server.api.groups.GroupHandlers;
import dev.headrace.server.api.logins.SaslAuthenticateHandler;
import dev.headrace.server.api.logins.SaslHandshakeHandler;
import dev.headrace.server.api.records.DeleteRecordsHandler;
import dev.headrace.server.api.records.DescribeLogDirsHandler;
import dev.headrace.server.api.records.DescribeProducersHandler;
import dev.headrace.server.api.records.FetchHandler;
import dev.headrace.server.api.records.ListOffsetsHandler;
import dev.headrace.server.api.records.OffsetForLeaderEpochHandler;
import dev.headrace.server.api.records.ProduceHandler;
import dev.headrace.server.api.records.Racks;
import dev.headrace.server.api.records.ReadGate;
import dev.headrace.server.api.records.WriteTxnMarkersHandler;
import dev.headrace.server.api.transactions.TransactionHandlers;
import dev.headrace.server.calls.NodeCalls;
import dev.headrace.server.filter.Expression;
import dev.headrace.server.filter.Filters;
import dev.headrace.server.groups.Groups;
import dev.headrace.server.login.Sessions;
import dev.headrace.server.metrics.CoordinatorMemoryMetrics;
import dev.headrace.server.metrics.GroupMetrics;
import dev.headrace.server.metrics.Metrics;
import dev.headrace.server.metrics.TransactionMetrics;
import dev.headrace.server.network.LoopScheduler;
import dev.headrace.server.nodes.UnregisterBrokerHandler;
import dev.headrace.server.report.Reporting;
import dev.headrace.server.transactions.StateTopic;
import dev.headrace.server.transactions.Transactions;
import dev.headrace.storage.JournaledStore;
import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Makes every Kafka handler, and the threads and coordinators that they need. */
final class KafkaApis {
    private static final int ASSIGNING_THREADS = Math.max(8, Workers.halfTheCores());
    private static final long STOP_SECONDS = 2;

    /** A node's coordinators. */
    record Coordination(Groups groups, Transactions transactions) {}

    private final Settings settings;
    private final Member cluster;
    private final Replicas replicas;
    private final JournaledStore store;
    private final Teardown teardown;
    private final ViewAdmin views;
    private final Filters filters;
    private final Sessions sessions;
    private @Nullable ProduceHandler produce;

    KafkaApis(
            NodeConfig config,
            Member cluster,
            Replicas replicas,
            JournaledStore store,
            Sessions sessions,
            Teardown teardown) {
        this.settings = config.settings();
        this.cluster = cluster;
        this.replicas = replicas;
        this.store = store;
        this.sessions = sessions;
        this.teardown = teardown;
        var compiler = new Workers("views", 1);
        teardown.add("the checking of views", compiler);
        this.views = new ViewAdmin(Uuid::randomUuid, where -> Expression.compile(where), compiler);
        this.filters = startFilters();
    }

    ViewAdmin views() {
        return views;
    }

    Filters filters() {
        return filters;
    }

    /** Once it has been started. */
    ProduceHandler produce() {
        return Objects.requireNonNull(produce);
    }

    ApiTable start(
            Path recordsDirectory,
            Executor disk,
            Supplier<QuorumStatus> quorum,
            Metrics metrics,
            Reporting reporting,
            Coordination coordination,
            ReadGate gate) {
        Audit audit = reporting.audit();
        Groups groups = coordination.groups();
        Transactions transactions = coordination.transactions();
        var codecs = new Workers("codec", Workers.halfTheCores());
        teardown.add("the codec threads", codecs);

        metrics.add(filters);

        List<Handler<?, ?>> handlers = new ArrayList<>(List.of(
                new FetchHandler(
                        new Racks(replicas, cluster.localNodeId(), cluster::isInTouch),
                        gate,
                        disk,
                        filters,
                        settings.get(NodeSettings.MAX_FETCH_SESSIONS),
                        settings.get(NodeSettings.FETCH_MAX_BYTES)),
                new ListOffsetsHandler(replicas, disk, filters),
                new OffsetForLeaderEpochHandler(replicas),
                new DeleteRecordsHandler(replicas, audit),
                new DescribeProducersHandler(replicas),
                new WriteTxnMarkersHandler(replicas, audit),
                new DescribeLogDirsHandler(replicas, store, recordsDirectory),
                new UnregisterBrokerHandler(cluster, reporting),
                new SaslHandshakeHandler(sessions),
                new SaslAuthenticateHandler(sessions),
                new DescribeQuorumHandler(quorum)));
        metrics.add(new GroupMetrics(groups.coordinator()));
        metrics.add(new CoordinatorMemoryMetrics("groups", groups.coordinator().memory()));
        metrics.add(new CoordinatorMemoryMetrics(
                "transactions", transactions.coordinator().memory()));
        metrics.add(groups.workMetrics());
        handlers.addAll(GroupHandlers.all(groups.coordinator(), transactions.enroller(), audit));
        metrics.add(new TransactionMetrics(transactions.coordinator()));
        handlers.add(new FindCoordinatorHandler(replicas::image, new StateTopic(cluster, audit)));
        handlers.addAll(TransactionHandlers.all(transactions, replicas::image, codecs));
        handlers.addAll(AdminHandlers.all(cluster, cluster, audit, views, NodeSettings.CATALOGUE, settings));
        handlers.addAll(AclHandlers.all(cluster::image, audit, codecs));
        produce = new ProduceHandler(
                replicas, codecs, settings.get(NodeSettings.MAX_DECOMPRESSED_BATCH_BYTES), transactions.enroller());
        var table = new ApiTable(
                produce,
                handlers,
                new Gatekeeper(cluster::image, reporting::audit),
                cluster.image().clusterId(),
                cluster.localNodeId());
        teardown.add("the quotas' subscription", cluster.subscribe(table.meters()));
        metrics.add(table.meters());
        return table;
    }

    private Filters startFilters() {
        // They also wait for the disk, so even a small machine has two.
        var threads = new Workers("filter", Math.max(2, Workers.halfTheCores()));
        teardown.add("the filter threads", threads);
        var started = new Filters(store.tagIndex(), threads);
        teardown.add("the filters' subscription", cluster.subscribe(started));
        return started;
    }

    Coordination startCoordinators(NodeCalls calls, Executor disk) {
        // Several even on a small machine, so that small groups are not queued behind a few large ones.
        var assigning = new Workers("assign", ASSIGNING_THREADS);
        teardown.add("the assigning threads", assigning);
        var groups = new Groups(replicas, thread("groups"), disk, assigning);
        teardown.add("the groups", () -> groups.stop().get(STOP_SECONDS, SECONDS));
        var transactions = new Transactions(cluster, replicas, groups, calls, thread("transactions"), disk);
        teardown.add(
                "the transactions", () -> transactions.coordinator().close().get(STOP_SECONDS, SECONDS));
        replicas.onLateLeader(() -> {
            groups.followLeaders();
            transactions.followLeaders();
        });
        teardown.add("the groups' subscription", cluster.subscribe(groups));
        teardown.add("the transactions' subscription", cluster.subscribe(transactions));
        return new Coordination(groups, transactions);
    }

    private Scheduler thread(String name) {
        var thread = new DefaultEventExecutor(new DefaultThreadFactory("headrace-" + name));
        teardown.add(
                "the thread of the " + name,
                () -> thread.shutdownGracefully(0, STOP_SECONDS, SECONDS).get(STOP_SECONDS, SECONDS));
        return new LoopScheduler(thread);
    }
}
