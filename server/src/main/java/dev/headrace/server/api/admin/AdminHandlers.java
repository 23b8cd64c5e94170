package dev.headrace.server.api.admin;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.RemoteLogs;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.controller.LeaderAdmin;
import dev.headrace.cluster.controller.LeastLoadedPlacement;
import dev.headrace.cluster.controller.TopicAdmin;
import dev.headrace.cluster.controller.ViewAdmin;
import dev.headrace.cluster.login.UserAdmin;
import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.server.api.Handler;
import java.security.SecureRandom;
import java.util.List;
import org.apache.kafka.common.Uuid;

/** Builds the handlers of this package. */
public final class AdminHandlers {
    private AdminHandlers() {}

    /** The node's own settings are shown, read-only, beside the cluster-wide ones. */
    public static List<Handler<?, ?>> all(
            Cluster cluster,
            RemoteLogs logs,
            Audit audit,
            ViewAdmin views,
            Catalogue nodeCatalogue,
            Settings nodeSettings) {
        var topics = new TopicAdmin(cluster, new LeastLoadedPlacement(), Uuid::randomUuid);
        var alterations = new Alterations(nodeCatalogue);
        return List.of(
                new MetadataHandler(cluster, topics, audit),
                new CreateTopicsHandler(cluster, topics, views, audit),
                new DeleteTopicsHandler(cluster, topics, audit),
                new CreatePartitionsHandler(topics, audit),
                new DescribeConfigsHandler(cluster, nodeCatalogue, nodeSettings),
                new AlterConfigsHandler(alterations, audit),
                new IncrementalAlterConfigsHandler(alterations, audit),
                new ListConfigResourcesHandler(cluster),
                new DescribeClientQuotasHandler(cluster),
                new AlterClientQuotasHandler(audit),
                new DescribeUserScramCredentialsHandler(cluster),
                new AlterUserScramCredentialsHandler(new UserAdmin(new SecureRandom()), audit),
                new DescribeClusterHandler(cluster),
                new DescribeTopicPartitionsHandler(cluster),
                new ElectLeadersHandler(cluster, new LeaderAdmin(logs), audit),
                new AlterPartitionReassignmentsHandler(audit),
                new ListPartitionReassignmentsHandler(cluster));
    }
}
