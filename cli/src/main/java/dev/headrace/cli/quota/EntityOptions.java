package dev.headrace.cli.quota;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.cluster.quota.QuotaEntity;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say whom a quota is for. */
final class EntityOptions {
    private static final String USER_PREFIX = "User:";

    @Option(names = "--user", order = 1, paramLabel = "U", description = "For this user.")
    private @Nullable String user;

    @Option(names = "--default-user", order = 2, description = "For each user that has no quota of its own.")
    private boolean defaultUser;

    @Option(names = "--client-id", order = 3, paramLabel = "C", description = "For this client id.")
    private @Nullable String clientId;

    @Option(names = "--default-client-id", order = 4, description = "For each client id that has none of its own.")
    private boolean defaultClientId;

    /** ACLs and flow rules spell a user with its type, so people will here too. */
    static String withoutType(String user) {
        return user.startsWith(USER_PREFIX) ? user.substring(USER_PREFIX.length()) : user;
    }

    QuotaEntity entity() {
        var entity = new QuotaEntity(
                part("user", user == null ? null : withoutType(user), defaultUser),
                part("client-id", clientId, defaultClientId));
        if (entity.parts().isEmpty()) {
            throw Failure.usage(
                    "Say whom the quota is for: --user, --default-user, --client-id or --default-client-id.");
        }
        return entity;
    }

    private static @Nullable String part(String option, @Nullable String name, boolean isDefault) {
        if (name != null && isDefault) {
            throw Failure.usage("Give only one of --" + option + " and --default-" + option + ".");
        }
        if (name != null && name.isEmpty()) {
            throw Failure.usage("--" + option + " is empty. Give a name, or --default-" + option + ".");
        }
        return isDefault ? QuotaEntity.DEFAULT : name;
    }
}
