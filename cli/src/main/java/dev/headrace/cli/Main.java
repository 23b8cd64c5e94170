package dev.headrace.cli;

import dev.headrace.cli.acl.AclCommands;
import dev.headrace.cli.audit.AuditCommands;
import dev.headrace.cli.cluster.ClusterCommands;
import dev.headrace.cli.flow.FlowCommands;
import dev.headrace.cli.group.GroupCommands;
import dev.headrace.cli.node.NodeCommands;
import dev.headrace.cli.quota.QuotaCommands;
import dev.headrace.cli.start.StartCommand;
import dev.headrace.cli.storage.StorageCommands;
import dev.headrace.cli.terminal.Commands;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Logging;
import dev.headrace.cli.terminal.StopRequest;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cli.tls.TlsCommands;
import dev.headrace.cli.topic.TopicCommands;
import dev.headrace.cli.user.UserCommands;
import dev.headrace.cli.view.ViewCommands;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** The {@code headrace} command. */
public final class Main {
    private static final String START = "start";
    private static final List<String> NOUNS = List.of(
            START, "topic", "view", "group", "flow", "quota", "node", "cluster", "user", "acl", "audit", "tls",
            "storage");

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(runProcess(arguments));
    }

    private static int runProcess(String... arguments) {
        StopRequest stop = StopRequest.fromSignals();
        Terminal terminal = Terminal.ofProcess(stop);
        try {
            if (arguments.length > 0 && arguments[0].equals(START)) {
                // First of all, so that even a very early signal is a clean stop.
                var unused = stop.listen();
            }
            prepareJvm();
        } catch (Failure e) {
            terminal.tell(String.valueOf(e.getMessage()));
            return e.exitCode();
        }
        return run(terminal, arguments);
    }

    static void prepareJvm() {
        Logging.install();
        // Otherwise picocli loads these modules only to offer converters that no option uses.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
    }

    /** Runs one command, and returns its exit code. */
    public static int run(Terminal terminal, String... arguments) {
        CommandLine root = Commands.noun("headrace", "A message broker that speaks the Kafka protocol.");
        root.getCommandSpec()
                .version("Headrace "
                        + Objects.requireNonNullElse(
                                Main.class.getPackage().getImplementationVersion(), "(unpackaged)"))
                .addOption(OptionSpec.builder("--version")
                        .versionHelp(true)
                        .description("Show the version.")
                        .build())
                .usageMessage()
                .footerHeading("%nExamples:%n")
                .footer(
                        "  headrace start",
                        "  headrace topic create orders --partitions 3",
                        "  echo hello | headrace topic produce orders",
                        "  headrace topic consume orders");
        // A command loads no other command's classes.
        boolean named = arguments.length > 0 && NOUNS.contains(arguments[0]);
        for (String noun : named ? List.of(arguments[0]) : NOUNS) {
            root.addSubcommand(command(noun, terminal));
        }
        if (!named) {
            root.addSubcommand(Completion.create(terminal));
        }
        return Commands.run(root, terminal, arguments);
    }

    private static CommandLine command(String noun, Terminal terminal) {
        return switch (noun) {
            case START -> StartCommand.create(terminal);
            case "topic" -> TopicCommands.create(terminal);
            case "view" -> ViewCommands.create(terminal);
            case "group" -> GroupCommands.create(terminal);
            case "flow" -> FlowCommands.create(terminal);
            case "quota" -> QuotaCommands.create(terminal);
            case "storage" -> StorageCommands.create(terminal);
            case "node" -> NodeCommands.create(terminal);
            case "cluster" -> ClusterCommands.create(terminal);
            case "acl" -> AclCommands.create(terminal);
            case "user" -> UserCommands.create(terminal);
            case "audit" -> AuditCommands.create(terminal);
            case "tls" -> TlsCommands.create(terminal);
            default -> throw new IllegalArgumentException(noun);
        };
    }
}
