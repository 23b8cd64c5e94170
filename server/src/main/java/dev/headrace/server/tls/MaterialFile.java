package dev.headrace.server.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.headrace.protocol.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.UnrecoverableKeyException;

/** A file of keys or certificates, read whole. Its content tells its format. */
final class MaterialFile {
    static final int MAX_BYTES = 4 * 1024 * 1024;

    private final Path path;
    private final byte[] bytes;

    private MaterialFile(Path path, byte[] bytes) {
        this.path = path;
        this.bytes = bytes;
    }

    static MaterialFile read(Path path) throws BadMaterial {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(path)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (IOException e) {
            String cause = e instanceof NoSuchFileException
                    ? "it does not exist"
                    : e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
            throw new BadMaterial(
                    "Cannot read " + name(path.toAbsolutePath()) + ": " + cause + "; name a readable file", e);
        }
        if (bytes.length > MAX_BYTES) {
            throw new BadMaterial(name(path) + " is over " + MAX_BYTES + " bytes; name a PEM or PKCS#12 file");
        }
        return new MaterialFile(path, bytes);
    }

    static String name(Path path) {
        return Text.escape(path.toString());
    }

    /** One character for each byte. */
    String text() {
        return new String(bytes, ISO_8859_1);
    }

    boolean isPem() {
        return text().contains("-----BEGIN ");
    }

    /** The JDK's PKCS#12 reader takes its older JKS files too. */
    KeyStore asStore(Password password) throws BadMaterial {
        try {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(new ByteArrayInputStream(bytes), password.chars());
            return store;
        } catch (IOException | GeneralSecurityException e) {
            if (e.getCause() instanceof UnrecoverableKeyException) {
                throw password.doesNotOpen(toString(), e);
            }
            throw new BadMaterial(this + " is neither PEM nor PKCS#12, or is cut short; write it again in full", e);
        }
    }

    @Override
    public String toString() {
        return name(path);
    }
}
