package dev.headrace.server.tls;

import java.io.IOException;
import java.io.StringReader;
import java.security.PrivateKey;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8DecryptorProviderBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMDecryptorProviderBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;

/** Reads the PEM keys that the JDK cannot: encrypted ones, and OpenSSL's older RSA and EC forms. */
final class OpenSslKeys {
    private OpenSslKeys() {}

    static PrivateKey read(String block, MaterialFile file, Password password) throws BadMaterial {
        try (var parser = new PEMParser(new StringReader(block))) {
            return new JcaPEMKeyConverter().getPrivateKey(opened(parser.readObject(), file, password));
        } catch (BadMaterial e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // The parser reports bad content with several unchecked exceptions too.
            throw new BadMaterial(file + " holds a key that is damaged or of an unknown kind; give it as PKCS#8", e);
        }
    }

    private static PrivateKeyInfo opened(Object parsed, MaterialFile file, Password password) throws BadMaterial {
        try {
            if (parsed instanceof PKCS8EncryptedPrivateKeyInfo encrypted) {
                return encrypted.decryptPrivateKeyInfo(new JceOpenSSLPKCS8DecryptorProviderBuilder()
                        .setProvider(new BouncyCastleProvider())
                        .build(password.chars()));
            }
            if (parsed instanceof PEMEncryptedKeyPair encrypted) {
                return encrypted
                        .decryptKeyPair(new JcePEMDecryptorProviderBuilder()
                                .setProvider(new BouncyCastleProvider())
                                .build(password.chars()))
                        .getPrivateKeyInfo();
            }
        } catch (IOException | OperatorCreationException | PKCSException | RuntimeException e) {
            throw password.doesNotOpen("the key in " + file, e);
        }
        return parsed instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : (PrivateKeyInfo) parsed;
    }
}
