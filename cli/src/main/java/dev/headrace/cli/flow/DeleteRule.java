package dev.headrace.cli.flow;

import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.flow.FlowReplies.Changed;
import dev.headrace.server.report.ClusterStatus;
import picocli.CommandLine.Command;

@Command(
        name = "delete",
        description = "Delete a rule. Its readers come under the next one that covers them, if any.",
        footerHeading = "%nExample:%n",
        footer = "  headrace flow delete backfills --yes")
final class DeleteRule extends RuleCommand {
    DeleteRule(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(HttpApi api) {
        String cluster = guard.expectedCluster();
        String path = path() + "?" + (cluster == null ? "" : "cluster=" + HttpApi.encode(cluster) + "&") + "dryRun=";
        if (guard.asks()) {
            Changed preview = api.delete(path + true, Changed.class).value();
            guard.confirm(
                    terminal,
                    terminal.isInteractive()
                            ? api.get("/cluster", ClusterStatus.class).value().name()
                            : "",
                    "delete " + summary(preview));
        }
        show(
                api.delete(path + guard.isDryRun(), Changed.class),
                change -> terminal.println((change.dryRun() ? "Would delete " : "Deleted ") + summary(change) + "."));
    }

    private String summary(Changed change) {
        return named() + " (" + RuleText.whole(change.rule()) + ")";
    }
}
