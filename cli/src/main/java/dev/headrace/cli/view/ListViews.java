package dev.headrace.cli.view;

import dev.headrace.cli.remote.ApiCommand;
import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.views.ViewCalls.Described;
import dev.headrace.server.views.ViewCalls.Listing;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "list",
        description = "List views, with their sources and filters.",
        footerHeading = "%nExample:%n",
        footer = "  headrace view list --source orders")
final class ListViews extends ApiCommand {
    @Option(names = "--source", paramLabel = "TOPIC", description = "Only the views of this topic.")
    private @Nullable String source;

    ListViews(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(HttpApi api) {
        String query = source == null ? "" : "?source=" + HttpApi.encode(source);
        show(api.get(ViewCommands.PATH + query, Listing.class), this::print);
    }

    /** The filter comes last, since it has spaces. */
    private void print(Listing listing) {
        var table = new Table("VIEW", "SOURCE", "GROUP", "FILTER");
        listing.views().forEach(view -> table.add(view.name(), view.source(), view.group(), filter(view)));
        table.print(terminal);
    }

    private static String filter(Described view) {
        return view.tags() == null
                ? "where " + view.where()
                : "header " + view.tagHeader() + " in " + String.join(",", view.tags());
    }
}
