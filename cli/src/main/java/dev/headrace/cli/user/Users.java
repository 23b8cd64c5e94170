package dev.headrace.cli.user;

import static dev.headrace.cli.remote.Connection.await;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.protocol.Text;
import java.util.List;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.common.errors.ResourceNotFoundException;

/** What the cluster knows of one user. */
final class Users {
    private Users() {}

    /** None if there is no such user. */
    static List<ScramCredentialInfo> credentialsOf(String name, Connection connection) {
        try {
            return await(connection
                            .admin()
                            .describeUserScramCredentials(List.of(name))
                            .description(name))
                    .credentialInfos();
        } catch (ResourceNotFoundException e) {
            return List.of();
        }
    }

    static Failure unknown(String name) {
        return Failure.of("There is no user " + Text.quote(name) + ". See 'headrace user list'.");
    }
}
