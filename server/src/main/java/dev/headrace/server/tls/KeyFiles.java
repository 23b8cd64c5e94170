package dev.headrace.server.tls;

import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.UnrecoverableKeyException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a key and its certificates are.
 *
 * @param store a PKCS#12 file, or a PEM file with the certificates
 * @param key the PEM file with the key, or null if that is in the store
 * @param keyPassword if it is empty, the store's is used
 */
public record KeyFiles(Path store, @Nullable Path key, Password storePassword, Password keyPassword) {

    /** PEM files that have no password. */
    public static KeyFiles ofPem(Path certificates, Path key) {
        Password none = Password.none("a key that is not encrypted");
        return new KeyFiles(certificates, key, none, none);
    }

    public List<Path> paths() {
        return key == null ? List.of(store) : List.of(store, key);
    }

    /** Reads the files, and checks that the key fits its certificate and that this is valid at the given time. */
    public Certified load(Instant now) throws BadMaterial {
        MaterialFile file = MaterialFile.read(store);
        Certified found = file.isPem() ? fromPem(file) : fromStore(file);
        checkFit(found);
        Instant start = found.certificate().getNotBefore().toInstant();
        if (now.isAfter(found.expiry())) {
            throw new BadMaterial("The certificate in " + file + " expired at " + found.expiry() + "; renew it");
        }
        if (now.isBefore(start)) {
            throw new BadMaterial("The certificate in " + file + " is not valid until " + start
                    + "; wait until then, or correct this machine's clock");
        }
        return found;
    }

    private Password passwordOfKey() {
        return keyPassword.text().isEmpty() && !storePassword.text().isEmpty() ? storePassword : keyPassword;
    }

    private Certified fromPem(MaterialFile file) throws BadMaterial {
        List<X509Certificate> chain = Pem.certificates(file);
        return new Certified(Pem.key(key == null ? file : MaterialFile.read(key), passwordOfKey()), chain);
    }

    private Certified fromStore(MaterialFile file) throws BadMaterial {
        KeyStore entries = file.asStore(storePassword);
        if (key != null) {
            throw new BadMaterial(file + " is PKCS#12, which holds its own key; do not name " + MaterialFile.name(key));
        }
        try {
            List<String> keys = new ArrayList<>();
            for (String alias : Collections.list(entries.aliases())) {
                if (entries.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)
                        && entries.getCertificateChain(alias) != null) {
                    keys.add(alias);
                }
            }
            if (keys.size() != 1) {
                throw new BadMaterial(file + " holds " + keys.size() + " keys with certificates; it must hold one");
            }
            return new Certified(
                    (PrivateKey) entries.getKey(keys.get(0), passwordOfKey().chars()),
                    Stream.of(entries.getCertificateChain(keys.get(0)))
                            .map(X509Certificate.class::cast)
                            .toList());
        } catch (UnrecoverableKeyException e) {
            throw keyPassword.doesNotOpen("the key in " + file, e);
        } catch (GeneralSecurityException e) {
            throw new BadMaterial(file + " holds a key that is damaged or of an unknown kind; write it again", e);
        }
    }

    private void checkFit(Certified found) throws BadMaterial {
        String keyFile = MaterialFile.name(key == null ? store : key);
        String algorithm = switch (found.key().getAlgorithm()) {
            case "RSA" -> "SHA256withRSA";
            case "EC" -> "SHA256withECDSA";
            case "EdDSA", "Ed25519", "Ed448" -> "EdDSA";
            default ->
                throw new BadMaterial(
                        "The key in " + keyFile + " is " + found.key().getAlgorithm() + "; use RSA, EC or EdDSA");
        };
        if (!signsFor(found, algorithm)) {
            throw new BadMaterial(
                    "The key in " + keyFile + " does not fit the first certificate in " + MaterialFile.name(store)
                            + "; give the key that it was issued for, and put it before its issuers");
        }
    }

    private static boolean signsFor(Certified found, String algorithm) throws BadMaterial {
        byte[] probe = {1};
        try {
            Signature signature = Signature.getInstance(algorithm);
            signature.initSign(found.key());
            signature.update(probe);
            byte[] signed = signature.sign();
            signature = Signature.getInstance(algorithm);
            signature.initVerify(found.certificate().getPublicKey());
            signature.update(probe);
            return signature.verify(signed);
        } catch (InvalidKeyException | SignatureException otherKindOrSize) {
            return false;
        } catch (GeneralSecurityException e) {
            throw new BadMaterial("This Java has no " + algorithm + "; use another kind of key", e);
        }
    }
}
