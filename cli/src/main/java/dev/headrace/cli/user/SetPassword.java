package dev.headrace.cli.user;

import static dev.headrace.cli.remote.Connection.await;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.login.Credential;
import dev.headrace.cluster.login.UserAdmin;
import dev.headrace.protocol.Text;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialAlteration;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Gives a user one password for every mechanism. */
abstract class SetPassword extends RemoteCommand {
    record Done(String user, boolean created) {}

    @Command(
            name = "create",
            description = "Make a user, who has no rights until an ACL grants some.",
            footerHeading = "%nExample:%n",
            footer = "  headrace user create billing --new-password-file billing.password")
    static final class Create extends SetPassword {
        Create(Terminal terminal) {
            super(terminal, true);
        }
    }

    @Command(
            name = "set-password",
            description = "Change a user's password. Its open connections stay.",
            footerHeading = "%nExample:%n",
            footer = "  headrace user set-password billing")
    static final class Change extends SetPassword {
        Change(Terminal terminal) {
            super(terminal, false);
        }
    }

    private final boolean create;

    @Parameters(paramLabel = "NAME")
    private String name = "";

    @Mixin
    private NewPassword newPassword = new NewPassword();

    private SetPassword(Terminal terminal, boolean create) {
        super(terminal);
        this.create = create;
    }

    @Override
    protected final void checkUsage() {
        if (create && !UserAdmin.canLogIn(name)) {
            throw Failure.usage(UserAdmin.NAME_ADVICE);
        }
    }

    @Override
    protected final void run(Connection connection) {
        boolean exists = !Users.credentialsOf(name, connection).isEmpty();
        if (create && exists) {
            throw Failure.of("User " + Text.quote(name)
                    + " already exists. To change its password, use 'headrace user set-password'.");
        }
        if (!create && !exists) {
            throw Users.unknown(name);
        }
        String password = newPassword.read(terminal);
        var credentials = Stream.of(ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512)
                .map(mechanism -> new ScramCredentialInfo(mechanism, Credential.DEFAULT_ITERATIONS))
                .<UserScramCredentialAlteration>map(info -> new UserScramCredentialUpsertion(name, info, password))
                .toList();
        await(connection.admin().alterUserScramCredentials(credentials).all());
        report(
                new Done(name, create),
                (create ? "Created user " : "Changed the password of ") + Text.quote(name) + ".");
    }
}
