package dev.headrace.cli.group;

import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Moments;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import dev.headrace.server.report.ClusterStatus;
import dev.headrace.server.steering.GroupReplies.Moved;
import dev.headrace.server.steering.GroupReplies.Sought;
import dev.headrace.server.steering.GroupRequests;
import dev.headrace.server.steering.GroupRequests.Position;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "seek",
        description = {
            "Move a group's offsets, also while it runs.",
            "Its members lose their partitions, join again and read from there. Consumers that call assign() are not moved."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  headrace group seek billing --to 2030-01-31T09:00Z --dry-run",
            "  headrace group seek billing --to earliest --topic orders --yes"
        })
final class SeekGroup extends SteeringCommand {
    @Option(
            names = "--to",
            required = true,
            paramLabel = "WHERE",
            description = "earliest, latest, an offset, a time with its zone, or an age such as 2h.")
    private String to = "";

    @Option(
            names = "--topic",
            paramLabel = "TOPIC",
            description = "Only this topic. Repeatable. Default: all that it holds or has offsets for.")
    private @Nullable List<String> topics;

    private Position position = Position.EARLIEST;
    private @Nullable Long offset;
    private @Nullable Long timeMs;

    SeekGroup(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        super.checkUsage();
        if (to.equals("latest")) {
            position = Position.LATEST;
        } else if (to.matches("[0-9]{1,18}")) {
            position = Position.OFFSET;
            offset = Long.parseLong(to);
        } else if (!to.equals("earliest")) {
            position = Position.TIME;
            timeMs = Moments.parse(to)
                    .map(moment -> Math.max(0, moment.toEpochMilli()))
                    .orElseThrow(() -> Failure.usage("--to takes earliest, latest, an offset, a time with its zone such"
                            + " as 2030-01-31T09:00Z, or an age such as 2h, not " + Text.quote(to) + "."));
        }
    }

    @Override
    protected void run(HttpApi api) {
        if (guard.asks()) {
            Sought plan = ask(api, true).value();
            // What is agreed to is what is moved, whatever the group takes up meanwhile.
            topics = plan.partitions().stream().map(Moved::topic).distinct().toList();
            String cluster = terminal.isInteractive()
                    ? api.get("/cluster", ClusterStatus.class).value().name()
                    : "";
            guard.confirm(terminal, cluster, "move " + summary(plan));
        }
        show(ask(api, guard.isDryRun()), this::print);
    }

    private HttpApi.Answer<Sought> ask(HttpApi api, boolean dryRun) {
        return api.post(
                path("seek"),
                new GroupRequests.Seek(position, offset, timeMs, topics, dryRun, guard.expectedCluster()),
                Sought.class);
    }

    private String summary(Sought seek) {
        return (seek.running() ? "the running " : seek.existed() ? "the empty " : "the new ") + named() + " to " + to
                + " in " + Count.of(seek.partitions().size(), "partition");
    }

    private void print(Sought seek) {
        var table = new Table("TOPIC", "PARTITION", "FROM", "TO");
        seek.partitions().forEach(p -> table.add(p.topic(), p.partition(), p.committedOffset(), p.offset()));
        table.print(terminal);
        terminal.println("");
        terminal.println((seek.dryRun() ? "Would move " : "Moved ") + summary(seek) + ".");
    }
}
