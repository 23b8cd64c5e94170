package dev.headrace.cli.start;

import dev.headrace.cli.terminal.Assignment;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import dev.headrace.server.Node;
import dev.headrace.server.NodeConfig;
import dev.headrace.server.StartupException;
import dev.headrace.server.listeners.Listener;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** Runs a node until it is asked to stop. Its options come from a table, which is quicker than reading annotations. */
public final class StartCommand implements Callable<Integer> {
    private static final Logger LOG = LoggerFactory.getLogger(StartCommand.class);
    private static final String SET = "--set";

    /** Within the 25 s that are promised, which is within the 30 s that Kubernetes allows. */
    private static final Duration STOP_LIMIT = Duration.ofSeconds(24);

    private final Terminal terminal;
    private final CommandSpec spec = CommandSpec.wrapWithoutInspection(this).name("start");
    private volatile boolean started;

    private StartCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    public static CommandLine create(Terminal terminal) {
        CommandSpec spec = new StartCommand(terminal).spec;
        for (StartOption option : StartOption.values()) {
            var builder =
                    OptionSpec.builder(option.flag()).paramLabel(option.label).description(option.description);
            switch (option) {
                case INSECURE -> builder.type(boolean.class);
                case LISTENER -> builder.type(List.class).auxiliaryTypes(String.class);
                default -> builder.type(String.class);
            }
            spec.addOption(builder.build());
        }
        spec.addOption(OptionSpec.builder(SET)
                .paramLabel("KEY=VALUE")
                .type(List.class)
                .auxiliaryTypes(String.class)
                .description("A setting from docs/settings.md. Repeatable.")
                .build());
        spec.usageMessage()
                .description("Run a node until SIGTERM or Ctrl-C.")
                .footer(
                        "%nEvery option is also a variable (HEADRACE_DATA_DIR, HEADRACE_SET_NUM_PARTITIONS) and a key of",
                        "the config file (data-dir, num.partitions). The command line wins, then the variables.",
                        "%nExamples:",
                        "  headrace start",
                        "  headrace start --data-dir data2 --port 9093 --join 127.0.0.1:10092",
                        "  headrace start --data-dir /var/lib/headrace --set log.retention.hours=24",
                        "  headrace start --bind 0.0.0.0 --advertise broker1.internal --insecure");
        return new CommandLine(spec);
    }

    @Override
    public Integer call() {
        CompletableFuture<?> stop = terminal.stopRequest().listen();
        terminal.stopRequest().enforce(STOP_LIMIT, this::giveUp);
        Variables variables = Variables.read(terminal.environment());
        Choices choices = choices(variables);
        choices.applyLogFormat();
        NodeConfig config = choices.toNodeConfig();
        if (stop.isDone()) {
            return 0;
        }
        // A signal ends only a wait for other nodes: interrupting would close files under the recovery.
        try (Node node = Node.start(config, stop)) {
            started = true;
            if (!stop.isDone()) {
                variables
                        .unrelated()
                        .forEach(name ->
                                LOG.warn("Ignoring the variable {}, which is no option of start", Text.quote(name)));
                announce(node, config);
            }
            CompletableFuture.anyOf(stop, node.whenDismissed()).join();
            if (node.whenDismissed().isDone()) {
                throw Failure.of(node.whenDismissed().join());
            }
            LOG.info("Stopping");
            node.close();
            if (node.stopFailure() != null) {
                throw Failure.of("The node stopped without a last sync. " + node.stopFailure());
            }
        } catch (StartupException e) {
            if (!stop.isDone()) {
                throw Failure.of(String.valueOf(e.getMessage()), e);
            }
            LOG.info("{}", e.getMessage());
        }
        LOG.info("Stopped");
        return 0;
    }

    private Choices choices(Variables variables) {
        ParseResult parsed = spec.commandLine().getParseResult();
        var choices = new Choices();
        for (StartOption option : StartOption.values()) {
            OptionSpec given = parsed.matchedOption(option.flag());
            if (given != null) {
                Object value = given.getValue();
                String text = option == StartOption.LISTENER
                        ? String.join(ListenerText.SEPARATOR, given.<List<String>>getValue())
                        : value.toString();
                choices.options.put(option, new Given(text, option.flag()));
            }
        }
        Assignment.settings(parsed.matchedOptionValue(SET, List.of()))
                .forEach((name, text) -> choices.settings.put(name, new Given(text, SET)));
        choices.addWeaker(variables.choices());
        Given file = choices.options.get(StartOption.CONFIG);
        if (file != null) {
            choices.addWeaker(ConfigFile.read(file.asPath()));
        }
        return choices;
    }

    private void announce(Node node, NodeConfig config) {
        if (node.ports().ops() != null) {
            LOG.info("Health and metrics are also on port {}", node.ports().ops());
        }
        String ready = "Headrace ready: " + addresses(node, config.listeners()) + ", add a node with: "
                + JoinHint.of(node, config);
        try {
            terminal.println(ready);
            terminal.flush();
        } catch (Terminal.ReaderGone | Failure e) {
            // Clients matter more than whoever was to read this.
            LOG.warn("{} (standard output cannot be written)", ready);
        }
    }

    private static String addresses(Node node, List<Listener> listeners) {
        String clients = listeners.stream()
                .map(each -> node.clientAddress(each.name())
                        + (each.tls() == null ? "" : " with TLS")
                        + (each.isDefault() ? "" : " (" + each.name() + ")"))
                .collect(Collectors.joining(" or "));
        String http = listeners.stream()
                .filter(Listener::http)
                .findFirst()
                .map(each -> ", the console is at " + (each.tls() == null ? "http" : "https") + "://"
                        + node.clientAddress(each.name()) + "/")
                .orElse("");
        return "clients connect to " + clients + http;
    }

    /** Ending the process is safe at any moment: all that was acknowledged is recovered as it is after a crash. */
    private int giveUp() {
        // Standard error may be the very thing that is stuck.
        var saying = new Thread(() -> LOG.warn(
                "Still {} after {} s, so ending now. The next start recovers.",
                started ? "stopping" : "starting",
                STOP_LIMIT.toSeconds()));
        saying.start();
        try {
            saying.join(200);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return started ? Failure.EXIT_FAILED : 0;
    }
}
