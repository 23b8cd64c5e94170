package dev.headrace.cluster.command;

import static org.apache.kafka.common.security.scram.internals.ScramMechanism.SCRAM_SHA_256;
import static org.apache.kafka.common.security.scram.internals.ScramMechanism.SCRAM_SHA_512;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.login.Credential;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.User;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class LoginCommandsTest {
    private ClusterImage image = ClusterImage.unpopulated("id", "name", 1);

    private static Secret secret(int value) {
        return new Secret(new byte[] {(byte) value});
    }

    private static User user(String name, int version) {
        var credential = new Credential(SCRAM_SHA_256, 4096, secret(version), secret(version), secret(version));
        return new User(name, new Uuid(1, version), List.of(credential));
    }

    private static AlterUser set(String name, int version) {
        User user = user(name, version);
        return new AlterUser(name, user.id(), user.credentials(), List.of(), secret(version));
    }

    private Errors apply(Command<Outcome> command) {
        Command.Applied<Outcome> applied = command.applyTo(image);
        image = applied.image();
        return applied.reply().error();
    }

    @Test
    void requiringLoginsReplacesAnEarlierAdminOnlyTheFirstTime() {
        apply(set("admin", 1));

        apply(new RequireLogins(user("admin", 2), secret(2)));
        apply(new RequireLogins(user("admin", 3), secret(3)));

        assertThat(image.logins().required()).isTrue();
        assertThat(image.logins().users()).containsExactly(user("admin", 2));
        assertThat(image.logins().decoyKey()).isEqualTo(secret(1));
    }

    @Test
    void aResetNeedsAClosedClusterAndItsRepeatLeavesALaterPasswordAlone() {
        var reset = new ResetAdmin(user("admin", 2));
        assertThat(apply(reset)).isEqualTo(Errors.RESOURCE_NOT_FOUND);
        assertThat(image.logins().users()).isEmpty();
        apply(new RequireLogins(user("admin", 1), secret(1)));

        apply(reset);
        apply(set("admin", 3));
        apply(reset);

        assertThat(image.logins().users())
                .containsExactly(
                        new User("admin", reset.admin().id(), user("admin", 3).credentials()));
    }

    @Test
    void aChangeWithOneBadPartDoesNothing() {
        apply(set("ada", 1));
        var change =
                new AlterUser("ada", new Uuid(1, 2), user("ada", 2).credentials(), List.of(SCRAM_SHA_512), secret(2));

        assertThat(apply(change)).isEqualTo(Errors.RESOURCE_NOT_FOUND);
        assertThat(image.logins().users()).containsExactly(user("ada", 1));
    }

    @Test
    void aFullStoreTakesNewPasswordsButNoNewUsers() {
        for (int i = 0; i < Logins.MAX_USERS; i++) {
            assertThat(apply(set("user" + i, 1))).isEqualTo(Errors.NONE);
        }

        assertThat(apply(set("another", 1))).isEqualTo(Errors.POLICY_VIOLATION);
        assertThat(apply(set("user0", 2))).isEqualTo(Errors.NONE);
    }
}
