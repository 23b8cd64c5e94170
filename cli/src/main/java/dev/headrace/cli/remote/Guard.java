package dev.headrace.cli.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a command that can destroy something. */
public final class Guard {
    @Option(names = "--dry-run", order = 51, description = "Say what would happen, and change nothing.")
    private boolean dryRun;

    @Option(names = "--yes", order = 52, description = "Do not ask. Needed when there is no terminal to ask on.")
    private boolean yes;

    @Option(
            names = "--cluster",
            order = 53,
            paramLabel = "NAME",
            description = "Refuse unless the cluster has this name.")
    private @Nullable String expectedCluster;

    public boolean isDryRun() {
        return dryRun;
    }

    /** Whether going ahead takes the user's consent. */
    public boolean asks() {
        return !yes && !dryRun;
    }

    /** For a call in which the node checks the name. */
    public @Nullable String expectedCluster() {
        return expectedCluster;
    }

    public void checkCluster(Connection connection) {
        if (expectedCluster == null) {
            return;
        }
        String actual = connection.clusterName();
        if (actual.isEmpty() || !actual.equals(expectedCluster)) {
            throw Failure.of("This cluster " + (actual.isEmpty() ? "has no name" : "is " + Text.quote(actual))
                    + ", not " + Text.quote(expectedCluster) + ". Nothing was changed. Check --server.");
        }
    }

    /**
     * Returns if the user agrees, or if nothing will be changed anyway.
     *
     * @param action completes "This would ..."
     */
    public void confirm(Terminal terminal, Connection connection, String action) {
        if (asks()) {
            confirm(terminal, terminal.isInteractive() ? nameIfShown(connection) : "", action);
        }
    }

    /** A user may have the right to delete a topic, and none to read the cluster's settings. */
    private static String nameIfShown(Connection connection) {
        try {
            return connection.clusterName();
        } catch (ClusterAuthorizationException e) {
            return "";
        }
    }

    /** The same, where the cluster's name is known. */
    public void confirm(Terminal terminal, String cluster, String action) {
        if (!asks()) {
            return;
        }
        if (!terminal.isInteractive()) {
            throw Failure.of("This would " + action + ". Add --yes to go ahead.");
        }
        terminal.prompt((cluster.isEmpty() ? "In this cluster" : "In the cluster " + Text.quote(cluster)) + ", "
                + action + "? [y/N] ");
        String answer;
        try {
            answer = new BufferedReader(new InputStreamReader(terminal.in(), UTF_8)).readLine();
        } catch (IOException e) {
            throw Failure.of("Cannot read the answer: " + e.getMessage() + ". Add --yes to go ahead.", e);
        }
        if (answer == null || !List.of("y", "yes").contains(answer.strip().toLowerCase(Locale.ROOT))) {
            throw Failure.of("Nothing was changed.");
        }
    }
}
