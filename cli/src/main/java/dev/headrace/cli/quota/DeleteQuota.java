package dev.headrace.cli.quota;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.Guard;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.quota.Direction;
import dev.headrace.cluster.quota.Quota;
import dev.headrace.cluster.quota.QuotaEntity;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "delete",
        description = "Delete a quota. Its clients come under the next one that covers them, if any.",
        footerHeading = "%nExample:%n",
        footer = "  headrace quota delete --user ada --yes")
final class DeleteQuota extends RemoteCommand {
    @Mixin
    private EntityOptions whom = new EntityOptions();

    @Mixin
    private Guard guard = new Guard();

    DeleteQuota(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        whom.entity();
    }

    @Override
    protected void run(Connection connection) {
        guard.checkCluster(connection);
        QuotaEntity entity = whom.entity();
        Quota quota = QuotaCalls.read(connection).of(entity);
        if (quota.isEmpty()) {
            throw Failure.of("There is no quota for " + QuotaText.of(entity) + ". See 'headrace quota list'.");
        }
        String summary = "the quota of " + QuotaText.of(entity) + " (" + QuotaText.rates(quota) + ")";
        guard.confirm(terminal, connection, "delete " + summary);
        QuotaCalls.write(connection, Quota.none(entity), List.of(Direction.values()), guard.isDryRun());
        report(
                new QuotaCalls.Changed(QuotaCalls.Shown.of(quota), guard.isDryRun()),
                (guard.isDryRun() ? "Would delete " : "Deleted ") + summary + ".");
    }
}
