package dev.headrace.cli.cluster;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.Guard;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;

/** Changes to cluster-wide settings, which are made together or not at all. */
record SettingChange(Map<String, String> set, List<String> unset, boolean dryRun) {
    /** Makes the changes, and says so in a sentence. */
    String apply(Connection connection, Guard guard) {
        guard.checkCluster(connection);
        Collection<AlterConfigOp> edits = new ArrayList<>();
        var words = new ArrayList<String>();
        set.forEach((key, value) -> {
            edits.add(new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET));
            words.add(key + "=" + value);
        });
        for (String key : unset) {
            edits.add(new AlterConfigOp(new ConfigEntry(key, null), AlterConfigOp.OpType.DELETE));
            words.add(key + " to its default");
        }
        var everyNode = new ConfigResource(ConfigResource.Type.BROKER, "");
        Connection.await(connection
                .admin()
                .incrementalAlterConfigs(Map.of(everyNode, edits), new AlterConfigsOptions().validateOnly(dryRun))
                .all());
        return (dryRun ? "Would set " : "Set ") + String.join(", ", words) + " for the whole cluster.";
    }
}
