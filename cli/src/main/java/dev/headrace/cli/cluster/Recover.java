package dev.headrace.cli.cluster;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.cli.remote.Guard;
import dev.headrace.cli.storage.OfflineCommand;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.Actor;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.command.Salvage;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.raft.Recovery;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.server.report.NodeNames;
import dev.headrace.storage.Disk;
import dev.headrace.storage.StoreInspector;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.Uuid;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "recover",
        description = {
            "Make a stopped node the only voter of its cluster, after a majority is lost for good or from a backup.",
            "The cluster gets a new id. Every node that is not kept is shut out of it for good."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  headrace cluster recover --data-dir /var/lib/headrace --dry-run",
            "  headrace cluster recover --data-dir /var/lib/headrace --keep 4,5 --yes"
        })
final class Recover extends OfflineCommand {
    private static final String ALL = "all";

    @Option(
            names = "--keep",
            paramLabel = "NODE",
            split = ",",
            description = "Another node that stays a member with its records: its id, its former address, or `all`.")
    private List<String> keep = new ArrayList<>();

    @Mixin
    private Guard guard = new Guard();

    Recover(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected DataDirectory open(Path path) throws IOException {
        return guard.isDryRun() ? DataDirectory.openReadOnly(path) : DataDirectory.openForRecovery(path);
    }

    @Override
    protected void run(DataDirectory directory) throws IOException {
        try {
            RecoveryReport report = recover(directory);
            if (json) {
                Json.print(terminal, report);
            } else {
                report.print(terminal);
            }
        } catch (Refusal refusal) {
            throw Failure.of(refusal.getMessage() + " Nothing was changed.", refusal);
        }
    }

    private RecoveryReport recover(DataDirectory directory) throws IOException {
        Recovery recovery = Recovery.of(directory);
        directory.checkParts();
        ClusterImage image = recovery.image();
        String expected = guard.expectedCluster();
        if (expected != null && !expected.equals(image.clusterName())) {
            throw Failure.of("This cluster is " + Text.quote(image.clusterName()) + ", not " + Text.quote(expected)
                    + ". Nothing was changed. Check --data-dir.");
        }
        Salvage salvage = recovery.keeping(kept(image));
        var mapper = new ObjectMapper();
        byte[] earlier = recovery.unstartedReport();
        if (earlier != null && salvage.shutOut().isEmpty()) {
            terminal.tell("This directory has been recovered already, and not started since. Nothing was changed.");
            return mapper.readValue(earlier, RecoveryReport.class);
        }
        String clusterId = guard.isDryRun() ? null : Uuid.randomUuid().toString();
        RecoveryReport report;
        try (var records = StoreInspector.open(Disk.local(), directory.records())) {
            report = RecoveryReport.of(recovery, salvage, records.logs(), clusterId);
        }
        if (clusterId != null) {
            guard.confirm(terminal, image.clusterName(), report.action());
            var actor = new Actor("Local:" + System.getProperty("user.name"), "", "headrace-cli");
            recovery.commit(salvage, clusterId, actor, System.currentTimeMillis(), mapper.writeValueAsBytes(report));
        }
        return report;
    }

    private Set<Integer> kept(ClusterImage image) {
        Set<Integer> ids = new TreeSet<>();
        for (String name : keep) {
            if (name.equals(ALL)) {
                image.nodes().stream().map(ClusterNode::id).forEach(ids::add);
            } else if (image.departures().stream().anyMatch(gone -> name.equals(Integer.toString(gone.nodeId())))) {
                throw Failure.of("Node " + name + " has left the cluster, or was shut out of it, so it cannot be kept."
                        + " Nothing was changed. Leave it out, or see \"Undoing a recovery\" in docs/recovery.md.");
            } else {
                ids.add(NodeNames.find(image, name).id());
            }
        }
        return ids;
    }
}
