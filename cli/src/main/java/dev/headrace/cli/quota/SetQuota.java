package dev.headrace.cli.quota;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.Guard;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Quantities;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.quota.Direction;
import dev.headrace.cluster.quota.Quota;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "set",
        description = {
            "Set the rates of a user, a client id, or a user with a client id.",
            "A rate counts on each node. One that is not given stays as it is."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  headrace quota set --user ada --produce 10MB/s --fetch 50MB/s",
            "  headrace quota set --default-client-id --produce '1.5 MiB/s'",
            "  headrace quota set --user ada --fetch none"
        })
final class SetQuota extends RemoteCommand {
    @Mixin
    private EntityOptions whom = new EntityOptions();

    @Option(names = "--produce", order = 5, paramLabel = "SIZE/s|none", description = "How fast it may write.")
    private @Nullable String produce;

    @Option(names = "--fetch", order = 6, paramLabel = "SIZE/s|none", description = "How fast it may read.")
    private @Nullable String fetch;

    @Mixin
    private Guard guard = new Guard();

    SetQuota(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        whom.entity();
        if (rates().isEmpty()) {
            throw Failure.usage("Give --produce, --fetch or both, as in --produce 10MB/s.");
        }
    }

    private Map<Direction, @Nullable Long> rates() {
        Map<Direction, @Nullable Long> rates = new EnumMap<>(Direction.class);
        if (produce != null) {
            rates.put(Direction.PRODUCE, rate("--produce", produce));
        }
        if (fetch != null) {
            rates.put(Direction.FETCH, rate("--fetch", fetch));
        }
        return rates;
    }

    private static @Nullable Long rate(String option, String text) {
        return text.equalsIgnoreCase("none") ? null : Quantities.requireBytesPerSecond(option, text);
    }

    @Override
    protected void run(Connection connection) {
        guard.checkCluster(connection);
        Map<Direction, @Nullable Long> rates = rates();
        Quota quota = QuotaCalls.read(connection).of(whom.entity());
        for (Direction direction : rates.keySet()) {
            quota = quota.with(direction, rates.get(direction));
        }
        QuotaCalls.write(connection, quota, rates.keySet(), guard.isDryRun());
        report(
                new QuotaCalls.Changed(QuotaCalls.Shown.of(quota), guard.isDryRun()),
                (guard.isDryRun() ? "Would set" : "Set") + " the quota of " + QuotaText.of(quota.entity()) + ": "
                        + QuotaText.rates(quota) + ".");
    }
}
