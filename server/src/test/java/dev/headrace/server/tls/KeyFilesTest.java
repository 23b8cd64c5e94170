package dev.headrace.server.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.interfaces.ECPrivateKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemObjectGenerator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyFilesTest {
    @TempDir
    Path directory;

    private TestCertificates authority;
    private Certified node;

    @BeforeEach
    void issue() {
        authority = new TestCertificates(directory, "authority");
        node = authority.issue("CN=node");
    }

    private static Certified load(Path store, Path key, String storePassword, String keyPassword) throws BadMaterial {
        return new KeyFiles(store, key, new Password(storePassword, "STORE"), new Password(keyPassword, "KEY"))
                .load(Instant.now());
    }

    @Test
    void readsAPairOnePemFileAndPkcs12() throws Exception {
        assertThat(authority.writePair("node", node).load(Instant.now())).isEqualTo(node);
        assertThat(load(authority.writePem("node", node), null, "", "")).isEqualTo(node);
        assertThat(load(authority.writePkcs12("node", node, "sesame"), null, "sesame", ""))
                .isEqualTo(node);
    }

    @Test
    void readsJksAsAKeyStoreAndAsATrustStore() throws Exception {
        KeyStore entries = KeyStore.getInstance("JKS");
        entries.load(null, null);
        entries.setKeyEntry(
                "node", node.key(), "barley".toCharArray(), node.chain().toArray(Certificate[]::new));
        Certificate issuer =
                TrustFile.ofPem(authority.authorityFile()).certificates().get(0);
        entries.setCertificateEntry("issuer", issuer);
        Path file = directory.resolve("node.jks");
        try (var out = Files.newOutputStream(file)) {
            entries.store(out, "sesame".toCharArray());
        }

        assertThat(load(file, null, "sesame", "barley")).isEqualTo(node);
        assertThat(new TrustFile(file, new Password("sesame", "TRUST")).certificates())
                .anyMatch(issuer::equals);
        assertThatThrownBy(() -> load(file, null, "oats", "barley")).hasMessageEndingWith("correct STORE");
    }

    @Test
    void readsPemAsAWindowsEditorSavesIt() throws Exception {
        Path file = authority.writePem("node", node);
        Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n"));

        assertThat(load(file, null, "", "")).isEqualTo(node);
    }

    @Test
    void readsAnEncryptedKeyOnlyWithItsPassword() throws Exception {
        Path certificate = authority.writePair("node", node).store();
        var cipher = new JceOpenSSLPKCS8EncryptorBuilder(PKCS8Generator.AES_256_CBC)
                .setProvider(new BouncyCastleProvider())
                .setPassword("sesame".toCharArray());
        Path key = write(new JcaPKCS8Generator(node.key(), cipher.build()));

        assertThat(load(certificate, key, "", "sesame")).isEqualTo(node);
        assertThatThrownBy(() -> load(certificate, key, "", "barley"))
                .hasMessageContainingAll("The password does not open", key.toString(), "KEY")
                .hasMessageNotContaining("barley");
        assertThatThrownBy(() -> load(certificate, key, "", "")).hasMessageContaining("needs a password");
    }

    private Path write(PemObjectGenerator key) throws Exception {
        var text = new StringWriter();
        try (var out = new JcaPEMWriter(text)) {
            out.writeObject(key);
        }
        return Files.writeString(directory.resolve("other.key"), text.toString());
    }

    @Test
    void readsOpenSslsOlderForm() throws Exception {
        var curve = SECObjectIdentifiers.secp256r1;
        var secret = ((ECPrivateKey) node.key()).getS();
        var older = new org.bouncycastle.asn1.sec.ECPrivateKey(256, secret, curve);
        Path key = write(new PemObject("EC PRIVATE KEY", older.getEncoded()));

        assertThat(load(authority.writePair("node", node).store(), key, "", "").chain())
                .isEqualTo(node.chain());
    }

    @Test
    void namesAWrongPasswordOfAStore() {
        Path store = authority.writePkcs12("node", node, "sesame");

        assertThatThrownBy(() -> load(store, null, "barley", ""))
                .hasMessage("The password does not open " + store + "; correct STORE");
        assertThatThrownBy(() -> load(store, null, "sesame", "barley"))
                .hasMessage("The password does not open the key in " + store + "; correct KEY");
    }

    @Test
    void refusesAnotherCertificatesKey() {
        KeyFiles files = authority.writePair(
                "node", new Certified(authority.issue("CN=other").key(), node.chain()));

        assertThatThrownBy(() -> files.load(Instant.now()))
                .hasMessageContainingAll("node.key does not fit", "node.crt");
    }

    @Test
    void refusesACertificateOutsideItsTime() {
        KeyFiles files = authority.writePair("node", node);

        assertThatThrownBy(() -> files.load(node.expiry().plusSeconds(1)))
                .hasMessageContaining("expired at " + node.expiry());
        assertThatThrownBy(() -> files.load(Instant.now().minus(Duration.ofDays(2))))
                .hasMessageContaining("is not valid until");
    }

    @Test
    void refusesAFileThatIsCutShortAnywhere() throws Exception {
        for (Path file : new Path[] {authority.writePem("node", node), authority.writePkcs12("node", node, "x")}) {
            byte[] whole = Files.readAllBytes(file);
            for (int length = 0; length < whole.length - 1; length += 7) {
                Files.write(file, Arrays.copyOf(whole, length));
                assertThatThrownBy(() -> load(file, null, "x", ""))
                        .isInstanceOf(BadMaterial.class)
                        .hasMessageContaining(file.toString());
            }
        }
    }

    @Test
    void saysWhatIsMissing() {
        KeyFiles files = authority.writePair("node", node);

        assertThatThrownBy(() -> load(files.store(), null, "", "")).hasMessageContaining("holds no private key");
        assertThatThrownBy(() -> load(files.key(), null, "", "")).hasMessageContaining("holds no certificate");
        assertThatThrownBy(() -> load(directory.resolve("none"), null, "", "")).hasMessageContaining("does not exist");
    }
}
