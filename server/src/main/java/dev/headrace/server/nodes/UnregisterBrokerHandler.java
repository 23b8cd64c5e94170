package dev.headrace.server.nodes;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.command.ForgetNodes;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.report.Reporting;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.UnregisterBrokerRequestData;
import org.apache.kafka.common.message.UnregisterBrokerResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

/** UnregisterBroker, which is {@code node forget}. It has no way to force that, or to accept a loss of data. */
public final class UnregisterBrokerHandler
        implements Handler<UnregisterBrokerRequestData, UnregisterBrokerResponseData> {
    private static final Api<UnregisterBrokerRequestData> API = Api.of(
                    ApiKeys.UNREGISTER_BROKER,
                    UnregisterBrokerRequestData.class,
                    0,
                    0,
                    Permission.onCluster(AclOperation.ALTER))
            .auditedAs(Forgetting.ACTION);

    private final Cluster cluster;
    private final Reporting reporting;
    private final Audit audit;

    public UnregisterBrokerHandler(Cluster cluster, Reporting reporting) {
        this.cluster = cluster;
        this.reporting = reporting;
        this.audit = reporting.audit();
    }

    @Override
    public Api<UnregisterBrokerRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<UnregisterBrokerResponseData> handle(UnregisterBrokerRequestData request, Call call) {
        var command = new ForgetNodes(
                Selection.asNow(cluster.image(), List.of(request.brokerId())),
                System.currentTimeMillis(),
                false,
                false);
        return new Forgetting(cluster, reporting, audit.as(call.actor(), false), command)
                .run()
                .handle((forgotten, failure) -> failure == null ? Outcome.DONE : Outcome.of(failure))
                .thenApply(outcome -> new UnregisterBrokerResponseData()
                        .setErrorCode(outcome.error().code())
                        .setErrorMessage(outcome.message()));
    }
}
