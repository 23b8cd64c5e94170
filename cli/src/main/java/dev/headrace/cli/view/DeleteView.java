package dev.headrace.cli.view;

import dev.headrace.cli.remote.ApiCommand;
import dev.headrace.cli.remote.Guard;
import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import dev.headrace.server.report.ClusterStatus;
import dev.headrace.server.views.ViewCalls.Changed;
import dev.headrace.server.views.ViewCalls.Described;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "delete",
        description = "Delete a view, and the offsets that groups have in it. Its source keeps the records.",
        footerHeading = "%nExample:%n",
        footer = "  headrace view delete eu --yes")
final class DeleteView extends ApiCommand {
    @Parameters(paramLabel = "VIEW")
    private String name = "";

    @Mixin
    private Guard guard = new Guard();

    DeleteView(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(HttpApi api) {
        String cluster = guard.expectedCluster();
        String path =
                ViewCommands.pathOf(name) + "?" + (cluster == null ? "" : "cluster=" + HttpApi.encode(cluster) + "&");
        if (guard.asks()) {
            Described view =
                    api.delete(path + "dryRun=true", Changed.class).value().view();
            guard.confirm(
                    terminal,
                    terminal.isInteractive()
                            ? api.get("/cluster", ClusterStatus.class).value().name()
                            : "",
                    "delete " + summary(view) + ", and the offsets that groups have in it");
            // So that a view made under the same name while the user was thinking is safe.
            path += "id=" + view.id() + "&";
        }
        show(
                api.delete(path + "dryRun=" + guard.isDryRun(), Changed.class),
                change -> terminal.println(
                        (change.dryRun() ? "Would delete " : "Deleted ") + summary(change.view()) + "."));
    }

    private static String summary(Described view) {
        return "view " + Text.quote(view.name()) + " of topic " + Text.quote(view.source());
    }
}
