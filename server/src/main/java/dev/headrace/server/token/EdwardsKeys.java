package dev.headrace.server.token;

import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jwt.SignedJWT;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.HexFormat;
import java.util.Map;

/** Checks EdDSA signatures (RFC 8037) with the JDK. Nimbus would need Google's Tink for them. */
final class EdwardsKeys {
    private static final String ALGORITHM = "EdDSA";

    /** What comes before the bare key in X.509's encoding (RFC 8410). */
    private static final Map<Curve, String> PREFIXES =
            Map.of(Curve.Ed25519, "302a300506032b6570032100", Curve.Ed448, "3043300506032b6571033a00");

    private EdwardsKeys() {}

    static boolean hasSigned(OctetKeyPair key, SignedJWT token) {
        String prefix = PREFIXES.get(key.getCurve());
        // No extension is understood, so none may be critical.
        if (prefix == null || token.getHeader().getCriticalParams() != null) {
            return false;
        }
        byte[] head = HexFormat.of().parseHex(prefix);
        byte[] bare = key.getDecodedX();
        byte[] encoded = ByteBuffer.allocate(head.length + bare.length)
                .put(head)
                .put(bare)
                .array();
        try {
            Signature signature = Signature.getInstance(ALGORITHM);
            signature.initVerify(KeyFactory.getInstance(ALGORITHM).generatePublic(new X509EncodedKeySpec(encoded)));
            signature.update(token.getSigningInput());
            return signature.verify(token.getSignature().decode());
        } catch (GeneralSecurityException malformed) {
            return false;
        }
    }
}
