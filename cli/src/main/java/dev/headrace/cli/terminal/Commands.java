package dev.headrace.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.protocol.Text;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Runs a tree of commands, and turns every way in which one can end into an exit code and at most one line. */
public final class Commands {
    private static final int HELP_WIDTH = 100;

    private Commands() {}

    /** A command that only groups others. */
    public static CommandLine noun(String name, String description, Callable<?>... verbs) {
        CommandSpec spec = CommandSpec.create().name(name);
        spec.usageMessage().description(description).synopsisSubcommandLabel("COMMAND");
        var noun = new CommandLine(spec);
        for (Callable<?> verb : verbs) {
            noun.addSubcommand(verb);
        }
        return noun;
    }

    public static int run(CommandLine root, Terminal terminal, String... arguments) {
        addHelp(root);
        // A record key or a group may well begin with "@".
        root.setExpandAtFiles(false).setUsageHelpWidth(HELP_WIDTH).setUsageHelpLongOptionsMaxWidth(32);
        try {
            int exitCode = execute(root.parseArgs(arguments), terminal);
            terminal.flush();
            return exitCode;
        } catch (ParameterException e) {
            terminal.tell(explain(e));
            return Failure.EXIT_USAGE;
        } catch (Terminal.ReaderGone e) {
            return 0;
        } catch (Failure e) {
            LoggerFactory.getLogger(Commands.class).debug("The command failed", e);
            flushPartialResult(terminal);
            terminal.tell(String.valueOf(e.getMessage()));
            return e.exitCode();
        } catch (Exception e) {
            LoggerFactory.getLogger(Commands.class).error("A fault in Headrace; please report it with this trace", e);
            return Failure.EXIT_FAILED;
        }
    }

    private static void flushPartialResult(Terminal terminal) {
        try {
            terminal.flush();
        } catch (Failure | Terminal.ReaderGone e) {
            LoggerFactory.getLogger(Commands.class).debug("The output failed too", e);
        }
    }

    private static void addHelp(CommandLine command) {
        CommandSpec spec = command.getCommandSpec();
        spec.addOption(OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .description("Show this help.")
                .build());
        spec.usageMessage().sortOptions(false).abbreviateSynopsis(true);
        command.getSubcommands().values().forEach(Commands::addHelp);
    }

    private static int execute(ParseResult parsed, Terminal terminal) throws Exception {
        CommandSpec spec = parsed.commandSpec();
        if (parsed.isUsageHelpRequested()) {
            var help = new StringWriter();
            spec.commandLine().usage(new PrintWriter(help), CommandLine.Help.Ansi.OFF);
            terminal.write(help.toString().getBytes(UTF_8));
            return 0;
        }
        if (parsed.isVersionHelpRequested()) {
            List.of(spec.version()).forEach(terminal::println);
            return 0;
        }
        if (parsed.hasSubcommand()) {
            return execute(parsed.subcommand(), terminal);
        }
        if (spec.userObject() instanceof Callable<?> verb) {
            return verb.call() instanceof Integer exitCode ? exitCode : 0;
        }
        throw new ParameterException(
                spec.commandLine(),
                "Give a command: " + String.join(", ", spec.subcommands().keySet()));
    }

    private static String explain(ParameterException mistake) {
        CommandSpec spec = mistake.getCommandLine().getCommandSpec();
        String cause = String.valueOf(mistake.getMessage()) + ".";
        if (mistake instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String typed = unmatched.getUnmatched().get(0);
            if (typed.startsWith("-")) {
                cause = unknown(
                        "option", typed.split("=", 2)[0], spec.optionsMap().keySet());
            } else if (!spec.subcommands().isEmpty()) {
                cause = unknown("command", typed, spec.subcommands().keySet());
            } else {
                cause = "Unexpected argument " + Text.quote(typed) + ".";
            }
        }
        return cause + " See '" + spec.qualifiedName() + " --help'.";
    }

    private static String unknown(String kind, String typed, Collection<String> known) {
        return "Unknown " + kind + " " + Text.quote(typed) + "."
                + Spelling.nearest(typed, known)
                        .map(name -> " Did you mean " + name + "?")
                        .orElse("");
    }
}
