package dev.headrace.cli.user;

import dev.headrace.cli.storage.OfflineCommand;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.Actor;
import dev.headrace.cluster.directory.AdminReset;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.User;
import java.io.IOException;
import java.security.SecureRandom;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "reset-admin",
        description = "Replace a lost admin password, through the directory of a stopped node.",
        footerHeading = "%nExample:%n",
        footer = "  headrace user reset-admin --data-dir /var/lib/headrace")
final class ResetAdminPassword extends OfflineCommand {
    record Pending(String user, String dataDir) {}

    @Mixin
    private NewPassword newPassword = new NewPassword();

    ResetAdminPassword(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(DataDirectory directory) throws IOException {
        User admin = User.withPassword(Logins.ADMIN, newPassword.read(terminal), new SecureRandom());
        var actor = new Actor("Local:" + System.getProperty("user.name"), "", "headrace-cli");
        AdminReset.leave(directory, admin, actor, System.currentTimeMillis());
        if (json) {
            Json.print(terminal, new Pending(admin.name(), directory.root().toString()));
        } else {
            terminal.println(
                    "Start the node. The new password then holds in the whole cluster, and admin's connections end.");
        }
    }
}
