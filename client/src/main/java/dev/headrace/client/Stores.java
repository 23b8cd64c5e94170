package dev.headrace.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** The key and trust stores that Kafka's settings describe: files of any type that Java knows, or PEM in a file or a setting. */
record Stores(AbstractConfig config) {
    private static final String PEM = "PEM";

    /** Null for the authorities that Java trusts. */
    @Nullable
    KeyStore trusted() throws IOException, GeneralSecurityException {
        String type = config.getString(SslConfigs.SSL_TRUSTSTORE_TYPE_CONFIG);
        String file = config.getString(SslConfigs.SSL_TRUSTSTORE_LOCATION_CONFIG);
        if (!type.equals(PEM)) {
            return read(type, file, SslConfigs.SSL_TRUSTSTORE_PASSWORD_CONFIG);
        }
        String pem = pem(SslConfigs.SSL_TRUSTSTORE_CERTIFICATES_CONFIG, file);
        if (pem == null) {
            return null;
        }
        KeyStore store = empty();
        for (Certificate authority : certificates(pem)) {
            store.setCertificateEntry("authority-" + store.size(), authority);
        }
        return store;
    }

    /** Null without a client certificate. */
    @Nullable
    KeyStore own() throws IOException, GeneralSecurityException {
        String type = config.getString(SslConfigs.SSL_KEYSTORE_TYPE_CONFIG);
        String file = config.getString(SslConfigs.SSL_KEYSTORE_LOCATION_CONFIG);
        if (!type.equals(PEM)) {
            return read(type, file, SslConfigs.SSL_KEYSTORE_PASSWORD_CONFIG);
        }
        String key = pem(SslConfigs.SSL_KEYSTORE_KEY_CONFIG, file);
        String certificates = pem(SslConfigs.SSL_KEYSTORE_CERTIFICATE_CHAIN_CONFIG, file);
        if (key == null || certificates == null) {
            return null;
        }
        List<Certificate> chain = certificates(certificates);
        KeyFactory keys = KeyFactory.getInstance(chain.get(0).getPublicKey().getAlgorithm());
        KeyStore store = empty();
        store.setKeyEntry("own", keys.generatePrivate(opened(key)), keyPassword(), chain.toArray(Certificate[]::new));
        return store;
    }

    char[] keyPassword() {
        Password own = config.getPassword(SslConfigs.SSL_KEY_PASSWORD_CONFIG);
        Password password = own != null ? own : config.getPassword(SslConfigs.SSL_KEYSTORE_PASSWORD_CONFIG);
        return password == null ? new char[0] : password.value().toCharArray();
    }

    private @Nullable KeyStore read(String type, @Nullable String file, String passwordSetting)
            throws IOException, GeneralSecurityException {
        if (file == null) {
            return null;
        }
        Password password = config.getPassword(passwordSetting);
        try (InputStream in = Files.newInputStream(Path.of(file))) {
            KeyStore store = KeyStore.getInstance(type);
            store.load(in, password == null ? null : password.value().toCharArray());
            return store;
        }
    }

    private @Nullable String pem(String setting, @Nullable String file) throws IOException {
        Password inline = config.getPassword(setting);
        return inline != null ? inline.value() : file == null ? null : Files.readString(Path.of(file), ISO_8859_1);
    }

    private PKCS8EncodedKeySpec opened(String pem) throws IOException, GeneralSecurityException {
        if (config.getPassword(SslConfigs.SSL_KEY_PASSWORD_CONFIG) == null) {
            return new PKCS8EncodedKeySpec(blocks(pem, "PRIVATE KEY").get(0));
        }
        var sealed =
                new EncryptedPrivateKeyInfo(blocks(pem, "ENCRYPTED PRIVATE KEY").get(0));
        Cipher cipher = Cipher.getInstance(sealed.getAlgName());
        cipher.init(
                Cipher.DECRYPT_MODE,
                SecretKeyFactory.getInstance(sealed.getAlgName()).generateSecret(new PBEKeySpec(keyPassword())),
                sealed.getAlgParameters());
        return sealed.getKeySpec(cipher);
    }

    private static List<Certificate> certificates(String pem) throws IOException, GeneralSecurityException {
        List<Certificate> found = new ArrayList<>();
        for (byte[] der : blocks(pem, "CERTIFICATE")) {
            found.add(CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der)));
        }
        return found;
    }

    /** At least one. */
    private static List<byte[]> blocks(String pem, String label) throws IOException {
        List<byte[]> found = Pattern.compile("-----BEGIN " + label + "-----([^-]+)-----END ")
                .matcher(pem)
                .results()
                .map(block -> Base64.getMimeDecoder().decode(block.group(1)))
                .toList();
        if (found.isEmpty()) {
            throw new IOException("the PEM text has no " + label);
        }
        return found;
    }

    private static KeyStore empty() throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        return store;
    }
}
