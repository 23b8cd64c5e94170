package dev.headrace.cli.view;

import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Commands;
import dev.headrace.cli.terminal.Terminal;
import picocli.CommandLine;

/** The verbs of {@code headrace view}. */
public final class ViewCommands {
    static final String PATH = "/views";

    private ViewCommands() {}

    public static CommandLine create(Terminal terminal) {
        return Commands.noun(
                "view",
                "Manage views: read-only topics that show part of another.",
                new CreateView(terminal),
                new ListViews(terminal),
                new DeleteView(terminal));
    }

    static String pathOf(String view) {
        return PATH + "/" + HttpApi.encode(view);
    }
}
