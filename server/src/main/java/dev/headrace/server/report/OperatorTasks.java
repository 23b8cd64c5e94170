package dev.headrace.server.report;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Holdings;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.balance.Obstacle;
import dev.headrace.cluster.command.HealNodes;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.protocol.Text;
import dev.headrace.server.report.ClusterStatus.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds what the cluster will not do, or undo, until an operator acts. */
final class OperatorTasks {
    /** Until this is seen to, no other could be. */
    static final Task NO_QUORUM = new Task(
            "NO_QUORUM",
            "Start the voters that are down. If most are gone for good, see 'headrace cluster recover --help'.",
            null);

    private OperatorTasks() {}

    static List<Task> of(ClusterImage image, List<Obstacle> obstacles) {
        Holdings holdings = Holdings.of(image);
        List<Task> tasks = new ArrayList<>();
        Map<String, List<Integer>> racksDown = new TreeMap<>();
        for (ClusterNode node : image.nodes()) {
            String rack = node.rack();
            if (rack != null && couldBeHealed(node, image) && HealNodes.needsApproval(node, image)) {
                racksDown.computeIfAbsent(rack, name -> new ArrayList<>()).add(node.id());
                continue;
            }
            Task task = forNode(node, image, holdings);
            if (task != null) {
                tasks.add(task);
            }
        }
        racksDown.forEach((rack, nodeIds) -> tasks.add(new Task(
                "RACK_DOWN",
                "All of rack " + Text.quote(rack) + " is down. Start it, or approve rebuilding its replicas elsewhere.",
                // By id, because a rack's name is a user's text and this line is pasted into a shell.
                "headrace node heal " + nodeIds.stream().map(String::valueOf).collect(Collectors.joining(" ")))));
        obstacles.forEach(obstacle -> tasks.add(new Task(obstacle.cause().name(), obstacle.message(), null)));
        if (image.settings().get(ClusterSettings.BALANCE_PAUSED)) {
            tasks.add(new Task(
                    "BALANCING_PAUSED",
                    "Balancing is paused; repairs and removals go on.",
                    "headrace cluster unset " + ClusterSettings.BALANCE_PAUSED.name()));
        }
        return tasks;
    }

    private static @Nullable Task forNode(ClusterNode node, ClusterImage image, Holdings holdings) {
        Standing standing = image.standing(node.id());
        if (standing.leaving() || standing.successor() != Standing.NO_SUCCESSOR) {
            return null;
        }
        if (standing.healing()) {
            return holdings.replicas(node.id()) > 0
                    ? null
                    : task("NODE_HEALED", node, "is dead and holds no replica. Start it, or forget it.", "forget");
        }
        if (standing.drain() == Standing.Drain.OPERATOR) {
            String state = node.isDead() ? "is drained and down, and will not be healed." : "is drained.";
            return task("NODE_DRAINED", node, state + " Resume it when its maintenance is over.", "resume");
        }
        if (node.isDead() && image.settings().get(ClusterSettings.NODE_HEAL_AFTER_MS) < 0) {
            return task("NODE_DEAD", node, "is dead, and healing is on request only. Start it, or heal it.", "heal");
        }
        return standing.isDrained()
                ? task(
                        "DISK_ERRORS",
                        node,
                        "drained itself after disk errors. Remove it, or mend the disk and resume it.",
                        "resume")
                : null;
    }

    private static boolean couldBeHealed(ClusterNode node, ClusterImage image) {
        Standing standing = image.standing(node.id());
        return node.isDead() && !standing.isBeingEmptied() && standing.drain() != Standing.Drain.OPERATOR;
    }

    private static Task task(String code, ClusterNode node, String predicate, String verb) {
        return new Task(code, "Node " + node.id() + " " + predicate, "headrace node " + verb + " " + node.id());
    }
}
