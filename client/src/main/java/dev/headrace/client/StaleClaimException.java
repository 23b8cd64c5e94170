package dev.headrace.client;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Offsets were not committed, because their claims have been lost, released or moved. Those of the other claims in the
 * call were. Carry on polling: the listener is told what happened.
 */
public final class StaleClaimException extends ClaimedGroupException {
    static final String CODE = "STALE_TOKEN";
    private static final long serialVersionUID = 1;

    private final transient @Nullable Set<Claim> claims;

    /** Takes the explanation and the claims that it is about. */
    public StaleClaimException(String message, Set<Claim> claims) {
        super(CODE, message);
        this.claims = Set.copyOf(claims);
    }

    /** The claims for which nothing was committed. They do not survive Java serialization. */
    public Set<Claim> claims() {
        return claims == null ? Set.of() : claims;
    }
}
