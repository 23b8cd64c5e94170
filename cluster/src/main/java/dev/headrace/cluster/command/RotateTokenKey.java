package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.login.TokenKey;
import java.util.List;

/**
 * Makes the key the one that signs, if its number is the next.
 *
 * @param revoke whether the tokens of the key before it end too, as those of all earlier ones do
 */
public record RotateTokenKey(TokenKey key, boolean revoke) implements Command<Outcome> {
    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        List<TokenKey> keys = image.logins().tokenKeys();
        if (key.number() != image.logins().nextTokenKeyNumber()) {
            return new Applied<>(image, keys.contains(key) ? Outcome.DONE : Outcome.STALE);
        }
        List<TokenKey> kept = revoke || keys.isEmpty() ? List.of(key) : List.of(key, keys.get(0));
        return new Applied<>(image.withLogins(image.logins().withTokenKeys(kept)), Outcome.DONE);
    }
}
