package dev.headrace.cluster.login;

import dev.headrace.cluster.SharedTree;
import java.util.Collection;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;

/** The cluster's users, and whether callers must log in. Immutable, and the same object until something changes. */
public final class Logins {
    /** The name of the user that is always a super user. */
    public static final String ADMIN = "admin";

    /** Commands depend on it, so it never changes. */
    public static final int MAX_USERS = 10_000;

    public static final Logins NONE = new Logins(false, Secret.NONE, SharedTree.empty());

    private final boolean required;
    private final Secret decoyKey;
    private final SharedTree<String, User> users;

    private Logins(boolean required, Secret decoyKey, SharedTree<String, User> users) {
        this.required = required;
        this.decoyKey = decoyKey;
        this.users = users;
    }

    /** Whether it has every right, whatever the ACLs say. */
    public static boolean isSuperUser(KafkaPrincipal principal) {
        return principal.getPrincipalType().equals(KafkaPrincipal.USER_TYPE)
                && principal.getName().equals(ADMIN);
    }

    /** It holds for every node, however that was started, and once true it stays so. */
    public boolean required() {
        return required;
    }

    /** From which every node derives the same salt for a name that is no user's. It comes with the first user. */
    public Secret decoyKey() {
        return decoyKey;
    }

    public @Nullable User user(String name) {
        return users.get(name);
    }

    /** In the order of their names. */
    public Collection<User> users() {
        return users.values();
    }

    public Logins asRequired() {
        return new Logins(true, decoyKey, users);
    }

    /** The first key stays. */
    public Logins keyedBy(Secret key) {
        return decoyKey.equals(Secret.NONE) ? new Logins(required, key, users) : this;
    }

    public Logins with(User user) {
        return new Logins(required, decoyKey, users.with(user.name(), user));
    }

    public Logins without(String name) {
        return new Logins(required, decoyKey, users.without(name));
    }
}
