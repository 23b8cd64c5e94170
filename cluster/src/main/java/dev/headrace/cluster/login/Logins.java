package dev.headrace.cluster.login;

import dev.headrace.cluster.SharedTree;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The cluster's users, and whether callers must log in. Immutable, and the same object until something changes. */
public final class Logins {
    /** The name of the user that is always a super user. */
    public static final String ADMIN = "admin";

    /** Commands depend on it, so it never changes. */
    public static final int MAX_USERS = 10_000;

    public static final Logins NONE = new Logins(false, Secret.NONE, SharedTree.empty(), List.of());

    private final boolean required;
    private final Secret decoyKey;
    private final SharedTree<String, User> users;
    private final List<TokenKey> tokenKeys;

    private Logins(boolean required, Secret decoyKey, SharedTree<String, User> users, List<TokenKey> tokenKeys) {
        this.required = required;
        this.decoyKey = decoyKey;
        this.users = users;
        this.tokenKeys = tokenKeys;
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

    /** The key that signs and then, if its tokens still count, the one before it. None until a token is asked for. */
    public List<TokenKey> tokenKeys() {
        return tokenKeys;
    }

    public long nextTokenKeyNumber() {
        return tokenKeys.isEmpty() ? 1 : tokenKeys.get(0).number() + 1;
    }

    public Logins withTokenKeys(List<TokenKey> keys) {
        return new Logins(required, decoyKey, users, List.copyOf(keys));
    }

    public Logins asRequired() {
        return new Logins(true, decoyKey, users, tokenKeys);
    }

    /** The first key stays. */
    public Logins keyedBy(Secret key) {
        return decoyKey.equals(Secret.NONE) ? new Logins(required, key, users, tokenKeys) : this;
    }

    public Logins with(User user) {
        return new Logins(required, decoyKey, users.with(user.name(), user), tokenKeys);
    }

    public Logins without(String name) {
        return new Logins(required, decoyKey, users.without(name), tokenKeys);
    }
}
