package dev.headrace.server.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.MACVerifier;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.TokenKey;
import dev.headrace.cluster.login.User;
import dev.headrace.server.login.Identity;
import java.security.GeneralSecurityException;
import java.text.ParseException;
import java.util.Date;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * The cluster's own tokens. Each is signed with a key that derives from the cluster's and from its user's id and
 * credentials. So any node can check one, nothing is stored for it, and it ends with the user or the password.
 */
@SuppressWarnings("JavaUtilDate") // Nimbus takes nothing else.
final class IssuedTokens {
    private static final String TYPE = "headrace+jwt";
    private static final String HMAC = "HmacSHA256";

    private IssuedTokens() {}

    static String sign(User user, TokenKey key, long nowMs, long expiresAtMs) {
        var token = new SignedJWT(
                new JWSHeader.Builder(JWSAlgorithm.HS256)
                        .type(new JOSEObjectType(TYPE))
                        .keyID(Long.toString(key.number()))
                        .build(),
                new JWTClaimsSet.Builder()
                        .subject(user.name())
                        .issueTime(new Date(nowMs))
                        .expirationTime(new Date(expiresAtMs))
                        .build());
        try {
            token.sign(new MACSigner(keyOf(user, key)));
        } catch (JOSEException e) {
            throw new IllegalStateException("This Java runtime cannot sign with HS256", e);
        }
        return token.serialize();
    }

    /** Whether it says that it is. */
    static boolean isOne(SignedJWT token) {
        JOSEObjectType type = token.getHeader().getType();
        return type != null && type.getType().equals(TYPE);
    }

    static Identity verify(SignedJWT token, Logins logins, long nowMs) {
        TokenKey key = logins.tokenKeys().stream()
                .filter(each ->
                        Long.toString(each.number()).equals(token.getHeader().getKeyID()))
                .findAny()
                .orElseThrow(Unaccepted::notValid);
        try {
            JWTClaimsSet claims = token.getJWTClaimsSet();
            User user = claims.getSubject() == null ? null : logins.user(claims.getSubject());
            // A name that is no user's takes the same work.
            boolean signed = token.getHeader().getAlgorithm().equals(JWSAlgorithm.HS256)
                    && token.verify(new MACVerifier(user == null ? key.secret().bytes() : keyOf(user, key)));
            if (user == null || !signed || claims.getExpirationTime() == null) {
                throw Unaccepted.notValid();
            }
            // A key that is copied from a backup must not be good for ever, even if nobody has it rotated.
            long expiresAtMs =
                    Math.min(claims.getExpirationTime().getTime(), key.madeAtMs() + TokenIssuer.KEY_LIFETIME_MS);
            if (nowMs >= expiresAtMs) {
                throw Unaccepted.expired();
            }
            return new Identity(user.principal(), user.id(), expiresAtMs);
        } catch (ParseException | JOSEException e) {
            throw Unaccepted.notValid();
        }
    }

    private static byte[] keyOf(User user, TokenKey key) {
        try {
            Mac mac = Mac.getInstance(HMAC);
            mac.init(new SecretKeySpec(key.secret().bytes(), HMAC));
            mac.update(user.id().toString().getBytes(UTF_8));
            user.credentials()
                    .forEach(credential -> mac.update(credential.storedKey().bytes()));
            return mac.doFinal();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java runtime cannot compute " + HMAC, e);
        }
    }
}
