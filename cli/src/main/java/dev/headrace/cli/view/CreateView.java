package dev.headrace.cli.view;

import dev.headrace.cli.remote.ApiCommand;
import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.settings.Tags;
import dev.headrace.protocol.Text;
import dev.headrace.server.views.ViewCalls;
import dev.headrace.server.views.ViewCalls.Changed;
import dev.headrace.server.views.ViewCalls.Described;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "create",
        description = "Create a view, which shows the records of a topic that match a filter, old ones included.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  headrace view create eu --source orders --tags de,fr",
            "  headrace view create large --source orders --where 'value.amount > 100'"
        })
final class CreateView extends ApiCommand {
    @Parameters(paramLabel = "VIEW")
    private String name = "";

    @Option(names = "--source", paramLabel = "TOPIC", required = true, description = "The topic that has the records.")
    private String source = "";

    @Option(names = "--tags", paramLabel = "A,B", description = "Show the records that have one of these tags.")
    private @Nullable String tags;

    @Option(
            names = "--tag-header",
            paramLabel = "NAME",
            description = "The header that holds the tag. Default: the source's view.tag.header.")
    private @Nullable String tagHeader;

    @Option(
            names = "--where",
            paramLabel = "EXPR",
            description =
                    "Show the records for which this is true: CEL over key, headers, timestamp, partition and value.")
    private @Nullable String where;

    @Option(names = "--dry-run", description = "Check the request, and change nothing.")
    private boolean dryRun;

    CreateView(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        if ((tags == null) == (where == null)) {
            throw Failure.usage("Give either --tags or --where.");
        }
        if (tagHeader != null && tags == null) {
            throw Failure.usage("--tag-header goes with --tags. With --where, name the header in the expression.");
        }
    }

    @Override
    protected void run(HttpApi api) {
        var request = new ViewCalls.Create(
                name, source, tags == null ? null : Tags.split(tags), tagHeader, where, dryRun, null);
        show(api.post(ViewCommands.PATH, request, Changed.class), this::print);
    }

    private void print(Changed change) {
        Described view = change.view();
        terminal.println(
                (change.dryRun() ? "Would create" : "Created") + " view " + Text.quote(view.name()) + " of topic "
                        + Text.quote(view.source()) + ", with " + Count.of(view.partitions(), "partition") + ".");
    }
}
