package dev.headrace.cli.flow;

import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Quantities;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.server.flow.FlowReplies.Changed;
import dev.headrace.server.flow.FlowRequests;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "set",
        description = {
            "Make a rule, or replace the one of this name as a whole.",
            "Without --group, --user or --client-id it covers every reader."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  headrace flow set backfills --lag-over 1GB --limit 10MB/s --priority low",
            "  headrace flow set reports --group etl --between 08:00-18:00 --zone UTC --limit 1MB/s",
            "  headrace flow set urgent --group payments --exempt"
        })
final class SetRule extends RuleCommand {
    private static final int USUAL_IDLE_AFTER = 3;

    @Option(names = "--group", order = 1, paramLabel = "G", description = "For the members of this group.")
    private @Nullable String group;

    @Option(names = "--user", order = 2, paramLabel = "U", description = "For this user.")
    private @Nullable String user;

    @Option(names = "--client-id", order = 3, paramLabel = "C", description = "For readers with this client id.")
    private @Nullable String clientId;

    @Option(
            names = "--topic",
            order = 4,
            paramLabel = "T",
            description = "Only on this view, or this topic and its views.")
    private @Nullable String topic;

    @Option(
            names = "--lag-over",
            order = 5,
            paramLabel = "SIZE|TIME",
            description = "Only while more than this behind in a partition. With one of each, either is enough.")
    private List<String> lags = new ArrayList<>();

    @Option(
            names = "--between",
            order = 6,
            paramLabel = "HH:MM-HH:MM",
            description = "Only in this part of each day, which may cross midnight.")
    private @Nullable String between;

    @Option(names = "--zone", order = 7, paramLabel = "ZONE", description = "Its time zone, such as Europe/Berlin.")
    private @Nullable String zone;

    @Option(
            names = "--limit",
            order = 8,
            paramLabel = "SIZE/s",
            description = "The rate of a reader in each partition.")
    private @Nullable String limit;

    @Option(
            names = "--pause",
            order = 9,
            paramLabel = "TIME",
            description = "The pause after a fetch that got records.")
    private @Nullable String pause;

    @Option(
            names = "--idle-pause",
            order = 10,
            paramLabel = "TIME",
            description = "The pause after several empty fetches.")
    private @Nullable String idlePause;

    @Option(names = "--idle-after", order = 11, paramLabel = "N", description = "How many in a row. Default: 3.")
    private @Nullable Integer idleAfter;

    @Option(
            names = "--priority",
            order = 12,
            paramLabel = "low|normal",
            description = "Low is served after others, in larger and later batches.")
    private String priority = "normal";

    @Option(names = "--exempt", order = 13, description = "No effect: frees its readers from less specific rules.")
    private boolean exempt;

    @Option(names = "--disabled", order = 14, description = "Keep it out of force until 'flow enable'.")
    private boolean disabled;

    SetRule(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        super.checkUsage();
        request();
    }

    @Override
    protected void run(HttpApi api) {
        show(api.put(path(), request(), Changed.class), this::print);
    }

    private void print(Changed change) {
        String verb;
        if (!change.changed()) {
            verb = "Kept ";
        } else if (change.existed()) {
            verb = change.dryRun() ? "Would replace " : "Replaced ";
        } else {
            verb = change.dryRun() ? "Would make " : "Made ";
        }
        terminal.println(verb + named() + ": " + RuleText.whole(change.rule()) + "."
                + (change.rule().enabled() ? "" : " It is disabled; see 'headrace flow enable'."));
    }

    private FlowRequests.Put request() {
        return new FlowRequests.Put(
                scope(), conditions(), effects(), !disabled, guard.isDryRun(), guard.expectedCluster());
    }

    private FlowRule.Scope scope() {
        if (Stream.of(group, user, clientId).filter(Objects::nonNull).count() > 1) {
            throw Failure.usage("Give only one of --group, --user and --client-id.");
        }
        return new FlowRule.Scope(
                group, user == null || user.startsWith("User:") ? user : "User:" + user, clientId, topic);
    }

    private FlowRule.Conditions conditions() {
        Long lagBytes = null;
        Long lagMs = null;
        for (String lag : lags) {
            OptionalLong bytes = Quantities.bytes(lag);
            OptionalLong ms = Quantities.milliseconds(lag);
            if (bytes.isEmpty() && ms.isEmpty()) {
                throw Quantities.refusal("--lag-over", lag, "a size or a time, such as 500MB, '1.5 GiB' or 15m");
            }
            if (bytes.isPresent() && lagBytes == null) {
                lagBytes = bytes.getAsLong();
            } else if (ms.isPresent() && lagMs == null) {
                lagMs = ms.getAsLong();
            } else {
                throw Failure.usage("Give --lag-over at most one size and one time.");
            }
        }
        return new FlowRule.Conditions(lagBytes, lagMs, window());
    }

    private FlowRule.@Nullable Window window() {
        if (between == null && zone == null) {
            return null;
        }
        if (between == null || zone == null) {
            throw Failure.usage("--between and --zone go together, as in --between 22:00-06:00 --zone Europe/Berlin.");
        }
        String[] ends = between.split("[-\u2013]", -1);
        if (ends.length != 2) {
            throw Quantities.refusal("--between", between, "two times of day, such as 22:00-06:00");
        }
        return new FlowRule.Window(ends[0].strip(), ends[1].strip(), properlySpelt(zone));
    }

    /** An unknown one is left for the node to judge, whose Java may be newer. */
    private static String properlySpelt(String zone) {
        return ZoneId.getAvailableZoneIds().stream()
                .filter(zone::equalsIgnoreCase)
                .findAny()
                .orElse(zone);
    }

    private FlowRule.Effects effects() {
        if (!List.of("low", "normal").contains(priority)) {
            throw Quantities.refusal("--priority", priority, "low or normal");
        }
        if (idleAfter != null && idlePause == null) {
            throw Failure.usage("--idle-after needs --idle-pause.");
        }
        var effects = new FlowRule.Effects(
                limit == null ? null : Quantities.requireBytesPerSecond("--limit", limit),
                pause == null ? null : Quantities.requireMilliseconds("--pause", pause),
                idlePause == null
                        ? null
                        : new FlowRule.IdlePause(
                                Objects.requireNonNullElse(idleAfter, USUAL_IDLE_AFTER),
                                Quantities.requireMilliseconds("--idle-pause", idlePause)),
                priority.equals("low"));
        if (exempt != effects.equals(FlowRule.Effects.NONE)) {
            throw Failure.usage("Give either --exempt, or some of --limit, --pause, --idle-pause and --priority low.");
        }
        return effects;
    }
}
