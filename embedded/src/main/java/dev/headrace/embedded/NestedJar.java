package dev.headrace.embedded;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.jar.JarFile;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** One of the jars inside this one. It is copied out on first use, and stays open. Any thread may call it. */
final class NestedJar {
    private static final String FOLDER = "/META-INF/headrace/lib/";
    private static final int COPY_BYTES = 1 << 18;

    private final String name;
    private @Nullable JarFile opened;

    NestedJar(String name) {
        this.name = name;
    }

    String name() {
        return name;
    }

    synchronized JarFile open() throws IOException {
        if (opened == null) {
            try {
                opened = copyOut();
            } catch (IOException e) {
                throw new IOException(
                        "Cannot unpack " + name + ": " + e + ". Check that java.io.tmpdir can be written and has room",
                        e);
            }
        }
        return opened;
    }

    /** The copy is deleted as it is opened, so that nothing is left however the JVM ends. */
    private JarFile copyOut() throws IOException {
        File copy = Files.createTempFile("headrace-", ".jar").toFile();
        try {
            // Not a channel, which an interrupt would close: a class that once fails to load stays missing.
            try (InputStream in = read(name);
                    OutputStream out = new FileOutputStream(copy)) {
                byte[] buffer = new byte[COPY_BYTES];
                for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                    out.write(buffer, 0, count);
                }
            }
            return new JarFile(copy, false, ZipFile.OPEN_READ | ZipFile.OPEN_DELETE, Runtime.version());
        } catch (IOException e) {
            Files.deleteIfExists(copy.toPath());
            throw e;
        }
    }

    /** A nested jar, or a file that lies beside them. */
    static InputStream read(String name) throws IOException {
        InputStream in = NestedJar.class.getResourceAsStream(FOLDER + name);
        if (in == null) {
            throw new IOException(
                    FOLDER + name + " is missing from headrace-embedded. Use its jar as `mvn package` builds it");
        }
        return in;
    }
}
