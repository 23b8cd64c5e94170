package dev.headrace.cluster.directory;

import dev.headrace.cluster.Actor;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.command.Audited;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.command.ResetAdmin;
import dev.headrace.cluster.format.CommandFormat;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.login.User;
import dev.headrace.protocol.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A new password for {@code admin}, salted, that waits in a stopped node's directory for the node to commit it. */
public final class AdminReset {
    private static final String ACTION = "user.reset-admin";

    private static final String FILE_NAME = "admin-reset";

    private AdminReset() {}

    public static void leave(DataDirectory directory, User admin, Actor by, long nowMs) throws IOException {
        var reset = new Audited<>(
                admin.id(), nowMs, by, List.of(new Deed(ACTION, admin.name(), "")), new ResetAdmin(admin));
        DurableFiles.replace(file(directory), CommandFormat.encode(reset));
    }

    public static @Nullable Audited<Outcome> find(DataDirectory directory) throws IOException {
        Path file = file(directory);
        if (Files.notExists(file)) {
            return null;
        }
        String remedy = "Delete " + Text.quote(file.toString()) + ", and run 'headrace user reset-admin' again";
        try {
            if (CommandFormat.decode(Files.readAllBytes(file)) instanceof Audited<?> left
                    && left.command() instanceof ResetAdmin reset) {
                return new Audited<>(left.id(), left.atMs(), left.actor(), left.deeds(), reset);
            }
        } catch (FormatException e) {
            throw new IOException("The new password of admin is unreadable. " + remedy, e);
        }
        throw new IOException("The new password of admin has been replaced by something else. " + remedy);
    }

    private static Path file(DataDirectory directory) {
        return directory.root().resolve(FILE_NAME);
    }

    public static void discard(DataDirectory directory) throws IOException {
        if (Files.deleteIfExists(file(directory))) {
            DurableFiles.sync(directory.root());
        }
    }
}
