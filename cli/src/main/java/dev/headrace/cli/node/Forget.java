package dev.headrace.cli.node;

import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.nodes.Forgotten;
import dev.headrace.server.nodes.Requests;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "forget",
        description = {
            "Clean the cluster of dead nodes that will not return. This is final: they can never start again.",
            "To take out a node that is running, use 'node remove'."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  headrace node forget 4 --dry-run", "  headrace node forget --rack eu-1b --cluster prod --yes"})
final class Forget extends ChangeCommand {
    @Parameters(paramLabel = "NODE", arity = "0..*", description = "An id or an address.")
    private @Nullable List<String> nodes;

    @Option(names = "--rack", paramLabel = "RACK", description = "All the nodes in this rack.")
    private @Nullable String rack;

    @Option(names = "--force", description = "Even if a node was seen in the last minute.")
    private boolean force;

    @Option(names = "--accept-data-loss", description = "Even if the nodes hold the last good copy of a partition.")
    private boolean acceptDataLoss;

    Forget(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        checkNodesOrRack(nodes, rack);
    }

    @Override
    protected void run(HttpApi api) {
        if (!guard.asks()) {
            show(send(api, asGiven(guard.isDryRun())), this::print);
            return;
        }
        HttpApi.Answer<Forgotten> preview = send(api, asGiven(true));
        Forgotten planned = preview.value();
        if (planned.nodes().isEmpty()) {
            show(send(api, asGiven(false)), this::print);
            return;
        }
        guard.confirm(
                terminal,
                planned.cluster(),
                "forget " + named(idsOf(planned)) + " for good, with replicas of "
                        + Count.of(planned.partitionCount(), "partition")
                        + (planned.dataLossCount() == 0
                                ? ""
                                : " and the LAST GOOD COPY of " + planned.dataLossCount()));
        if (planned.dataLossCount() > 0) {
            requireNoFurtherLoss(planned, send(api, asConfirmed(planned, true)).value());
        }
        show(send(api, asConfirmed(planned, false)), this::print);
    }

    /** The node takes an agreement to lose some partitions for an agreement to lose any. */
    private static void requireNoFurtherLoss(Forgotten planned, Forgotten now) {
        if (now.dataLossCount() > planned.dataLossCount() || !lostIn(planned).containsAll(lostIn(now))) {
            throw Failure.of("Since the question was asked, further partitions have come to depend on these nodes."
                    + " Nothing was changed. Run the command again to see them.");
        }
    }

    private static Set<TopicPartition> lostIn(Forgotten forgotten) {
        return forgotten.partitions().stream()
                .filter(Forgotten.Partition::dataLoss)
                .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                .collect(Collectors.toSet());
    }

    private Requests.Forget asGiven(boolean dryRun) {
        return new Requests.Forget(nodes, rack, null, force, acceptDataLoss, dryRun, guard.expectedCluster());
    }

    /** Just the nodes that the user has agreed to, and only if none has run while the question was open. */
    private Requests.Forget asConfirmed(Forgotten planned, boolean dryRun) {
        Map<String, Long> epochs = planned.nodes().stream()
                .collect(Collectors.toMap(node -> String.valueOf(node.id()), Forgotten.Node::epoch));
        boolean lossAgreed = planned.dataLossCount() > 0;
        return new Requests.Forget(asNames(idsOf(planned)), null, epochs, force, lossAgreed, dryRun, planned.cluster());
    }

    private static HttpApi.Answer<Forgotten> send(HttpApi api, Requests.Forget request) {
        return api.post("/nodes/forget", request, Forgotten.class);
    }

    private static List<Integer> idsOf(Forgotten forgotten) {
        return forgotten.nodes().stream().map(Forgotten.Node::id).toList();
    }

    private void print(Forgotten result) {
        result.alreadyGone().forEach(id -> terminal.println("Node " + id + " has left the cluster already."));
        for (Forgotten.Node node : result.nodes()) {
            terminal.println((result.dryRun() ? "Would forget node " : "Forgot node ") + node.id() + " ("
                    + node.peerAddress() + "), a " + (node.voter() ? "voter." : "listener."));
        }
        if (result.partitionCount() == 0) {
            return;
        }
        var table = new Table("TOPIC", "PARTITION", "REPLICAS", "IN-SYNC", "MINIMUM", "LEADER", "DATA-LOSS");
        for (Forgotten.Partition partition : result.partitions()) {
            table.add(
                    partition.topic(),
                    partition.partition(),
                    change(partition, layout -> ids(layout.replicas())),
                    change(partition, layout -> ids(layout.inSync())),
                    change(partition, layout -> String.valueOf(layout.minInSync())),
                    change(partition, layout -> Objects.toString(layout.leader(), "none")),
                    partition.dataLoss() ? "yes" : "no");
        }
        table.print(terminal);
        terminal.println(Count.of(result.partitionCount(), "partition")
                + (result.dryRun() ? " would change; " : " changed; ")
                + (result.dataLossCount() == 0 ? "none" : result.dataLossCount())
                + (result.dryRun() ? " would lose" : " lost")
                + " the last good copy. Missing replicas are rebuilt on the nodes that have room.");
    }

    private static String change(Forgotten.Partition partition, Function<Forgotten.Layout, String> part) {
        String before = part.apply(partition.before());
        String after = part.apply(partition.after());
        return before.equals(after) ? after : before + "->" + after;
    }

    private static String ids(List<Integer> nodeIds) {
        return nodeIds.isEmpty() ? "none" : String.join(",", asNames(nodeIds));
    }
}
