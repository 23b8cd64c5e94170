package dev.headrace.cli.node;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import dev.headrace.server.nodes.Removal;
import dev.headrace.server.report.StandingNames;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Follows a removal to its end. It writes only to standard error: a bar on a terminal, and lines elsewhere. */
final class RemovalWatch {
    private static final long POLL_MS = 500;
    private static final long LINE_INTERVAL_MS = 10_000;

    /** How long no node may answer before the watch ends. */
    private static final long PATIENCE_MS = 60_000;

    private final Terminal terminal;
    private final HttpApi api;
    private final String cluster;
    private final List<Integer> nodeIds;
    private final Progress progress = new Progress();
    private Set<String> obstacles = Set.of();
    private long nextLineMs = Long.MIN_VALUE;

    RemovalWatch(Terminal terminal, HttpApi api, String cluster, List<Integer> nodeIds) {
        this.terminal = terminal;
        this.api = api;
        this.cluster = cluster;
        this.nodeIds = nodeIds;
    }

    /** Returns once all the nodes have been removed, and otherwise throws a {@link Failure}. */
    void await() {
        CompletableFuture<?> interrupted = terminal.stopRequest().listen();
        try {
            for (List<Removal> removals = ask(interrupted); !isOver(removals); removals = ask(interrupted)) {
                show(removals);
                pause(interrupted);
            }
        } finally {
            terminal.status("");
        }
    }

    private List<Removal> ask(CompletableFuture<?> interrupted) {
        long deadlineMs = nowMs() + PATIENCE_MS;
        while (true) {
            try {
                return nodeIds.stream().map(this::askAbout).toList();
            } catch (Failure failure) {
                if (nowMs() >= deadlineMs) {
                    throw Failure.of(failure.getMessage() + " " + howToGoOn(), failure);
                }
                pause(interrupted);
            }
        }
    }

    private Removal askAbout(int nodeId) {
        Removal removal =
                api.get("/nodes/" + nodeId + "/removal", Removal.class).value();
        // An address that the cluster advertises may lead somewhere else from here.
        if (!removal.cluster().equals(cluster)) {
            throw Failure.of("The cluster " + Text.quote(removal.cluster()) + " answered instead.");
        }
        return removal;
    }

    private static boolean isOver(List<Removal> removals) {
        for (Removal removal : removals) {
            if (!removal.gone() && !removal.standing().equals(StandingNames.LEAVING)) {
                throw Failure.of("The removal of node " + removal.node() + " was cancelled.");
            }
        }
        return removals.stream().allMatch(Removal::gone);
    }

    private void show(List<Removal> removals) {
        Set<String> current = new HashSet<>();
        for (Removal removal : removals) {
            for (String obstacle : removal.obstacles()) {
                if (current.add(obstacle) && !obstacles.contains(obstacle)) {
                    terminal.status("");
                    terminal.tell(obstacle);
                }
            }
        }
        obstacles = current;
        progress.observe(removals, nowMs());
        if (terminal.isInteractive()) {
            terminal.status(progress.bar() + " " + progress.words());
        } else if (nowMs() >= nextLineMs) {
            nextLineMs = nowMs() + LINE_INTERVAL_MS;
            terminal.tell("Removing " + ChangeCommand.named(nodeIds) + ": " + progress.words());
        }
    }

    private void pause(CompletableFuture<?> interrupted) {
        if (interrupted
                .thenApply(signal -> true)
                .completeOnTimeout(false, POLL_MS, MILLISECONDS)
                .join()) {
            throw Failure.of(howToGoOn());
        }
    }

    private String howToGoOn() {
        return "The removal goes on. Watch it with 'headrace node remove "
                + String.join(" ", ChangeCommand.asNames(nodeIds)) + "', or add --cancel to call it off.";
    }

    private static long nowMs() {
        return NANOSECONDS.toMillis(System.nanoTime());
    }
}
