package dev.headrace.server.token;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.factories.DefaultJWSVerifierFactory;
import com.nimbusds.jose.jwk.AsymmetricJWK;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKMatcher;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.headrace.cluster.login.Logins;
import dev.headrace.protocol.Text;
import dev.headrace.server.login.Identity;
import java.text.ParseException;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

/** Checks the tokens of an identity provider. Their names share one space with the cluster's users. */
@SuppressWarnings("JavaUtilDate") // Nimbus gives nothing else.
final class ProviderTokens {
    private static final int MAX_NAME_CHARS = 255;

    private final Provider provider;
    private final ProviderKeys keys;
    private final InstantSource clock;
    private final Executor worker;

    ProviderTokens(Provider provider, InstantSource clock, Executor worker) {
        this.provider = provider;
        this.keys = new ProviderKeys(provider, clock);
        this.clock = clock;
        this.worker = worker;
    }

    CompletableFuture<Identity> verify(SignedJWT token) {
        // Never HMAC, for which a public key would do as the secret.
        if (!JWSAlgorithm.Family.SIGNATURE.contains(token.getHeader().getAlgorithm())) {
            throw Unaccepted.refused(
                    "the token is not signed with RSA, ECDSA or EdDSA; have the provider use one of these");
        }
        return keys.forToken(token.getHeader().getKeyID()).thenApplyAsync(set -> identityOf(token, set), worker);
    }

    private Identity identityOf(SignedJWT token, JWKSet set) {
        JWTClaimsSet claims;
        try {
            if (!isSigned(token, set)) {
                throw Unaccepted.notValid();
            }
            claims = token.getJWTClaimsSet();
        } catch (JOSEException | ParseException e) {
            throw Unaccepted.notValid();
        }
        if (!provider.issuer().equals(claims.getIssuer())) {
            throw Unaccepted.refused(
                    "the token's issuer is not " + Text.quote(provider.issuer()) + "; get one from there");
        }
        if (provider.audiences().stream().noneMatch(claims.getAudience()::contains)) {
            throw Unaccepted.refused("the token is for another audience; ask for one of " + provider.audiences());
        }
        return new Identity(principalOf(claims), null, expiryOf(claims));
    }

    private static boolean isSigned(SignedJWT token, JWKSet set) throws JOSEException {
        JWSHeader header = token.getHeader();
        for (JWK key : new JWKSelector(JWKMatcher.forJWSHeader(header)).select(set)) {
            boolean signed = key instanceof OctetKeyPair edwards
                    ? EdwardsKeys.hasSigned(edwards, token)
                    : key instanceof AsymmetricJWK pair
                            && token.verify(
                                    new DefaultJWSVerifierFactory().createJWSVerifier(header, pair.toPublicKey()));
            if (signed) {
                return true;
            }
        }
        return false;
    }

    private long expiryOf(JWTClaimsSet claims) {
        long nowMs = clock.millis();
        if (claims.getExpirationTime() == null) {
            throw Unaccepted.refused("the token never expires; have the provider give it an exp claim");
        }
        long expiresAtMs = claims.getExpirationTime().getTime() + provider.clockSkewMs();
        if (nowMs >= expiresAtMs) {
            throw Unaccepted.expired();
        }
        if (claims.getNotBeforeTime() != null && claims.getNotBeforeTime().getTime() > nowMs + provider.clockSkewMs()) {
            throw Unaccepted.refused("the token is not valid yet; compare the provider's clock with this node's");
        }
        return expiresAtMs;
    }

    private KafkaPrincipal principalOf(JWTClaimsSet claims) {
        if (!(claims.getClaim(provider.subjectClaim()) instanceof String name)
                || name.isBlank()
                || name.length() > MAX_NAME_CHARS) {
            throw Unaccepted.refused("the token has no name of 1 to " + MAX_NAME_CHARS + " characters in its claim "
                    + Text.quote(provider.subjectClaim()) + "; have the provider add it");
        }
        var principal = new KafkaPrincipal(KafkaPrincipal.USER_TYPE, name);
        // Whoever can choose a name at the provider must not thereby have every right here.
        if (name.equals(Logins.ADMIN) || principal.equals(KafkaPrincipal.ANONYMOUS) || name.equals("*")) {
            throw Unaccepted.refused("the name " + name + " is reserved; use another at the provider");
        }
        return principal;
    }
}
