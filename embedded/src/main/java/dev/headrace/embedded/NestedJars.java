package dev.headrace.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Loads the server from the jars inside this one. It sees the JDK and nothing of the test's class path, and the test
 * sees nothing of it.
 */
final class NestedJars extends ClassLoader {
    private static final String FOLDER = "/META-INF/headrace/lib/";
    private static final int COPY_BYTES = 1 << 18;

    static {
        registerAsParallelCapable();
    }

    private final List<JarFile> jars;

    private NestedJars(List<JarFile> jars) {
        super("headrace", getPlatformClassLoader());
        this.jars = List.copyOf(jars);
    }

    static NestedJars open() throws IOException {
        List<JarFile> jars = new ArrayList<>();
        try (InputStream list = nested("list")) {
            byte[] buffer = new byte[COPY_BYTES];
            for (String name : new String(list.readAllBytes(), UTF_8).strip().split(",", -1)) {
                jars.add(copyOut(name, buffer));
            }
        } catch (IOException e) {
            for (JarFile jar : jars) {
                jar.close();
            }
            throw e;
        }
        return new NestedJars(jars);
    }

    /** The copy is deleted as it is opened, so that nothing is left however the JVM ends. */
    private static JarFile copyOut(String name, byte[] buffer) throws IOException {
        Path copy = Files.createTempFile("headrace-", ".jar");
        try {
            try (InputStream in = nested(name);
                    OutputStream out = Files.newOutputStream(copy)) {
                for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                    out.write(buffer, 0, count);
                }
            }
            return new JarFile(copy.toFile(), false, ZipFile.OPEN_READ | ZipFile.OPEN_DELETE, Runtime.version());
        } catch (IOException e) {
            Files.deleteIfExists(copy);
            throw e;
        }
    }

    private static InputStream nested(String name) throws IOException {
        InputStream in = NestedJars.class.getResourceAsStream(FOLDER + name);
        if (in == null) {
            throw new IOException(
                    FOLDER + name + " is missing from headrace-embedded. Use its jar as `mvn package` builds it");
        }
        return in;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        String path = name.replace('.', '/') + ".class";
        for (JarFile jar : jars) {
            JarEntry entry = jar.getJarEntry(path);
            if (entry != null) {
                try (InputStream in = jar.getInputStream(entry)) {
                    byte[] bytes = in.readNBytes(Math.toIntExact(entry.getSize()));
                    return defineClass(name, bytes, 0, bytes.length);
                } catch (IOException e) {
                    throw new ClassNotFoundException(name, e);
                }
            }
        }
        throw new ClassNotFoundException(name);
    }

    @Override
    protected @Nullable URL findResource(String name) {
        Enumeration<URL> all = findResources(name);
        return all.hasMoreElements() ? all.nextElement() : null;
    }

    @Override
    protected Enumeration<URL> findResources(String name) {
        List<URL> found = new ArrayList<>();
        for (int i = 0; i < jars.size(); i++) {
            JarEntry entry = jars.get(i).getJarEntry(name);
            if (entry != null) {
                try {
                    found.add(new URL("headrace", "", -1, "/" + i + "/" + name, new Opener(jars.get(i), entry)));
                } catch (MalformedURLException e) {
                    throw new UncheckedIOException(e);
                }
            }
        }
        return Collections.enumeration(found);
    }

    private static final class Opener extends URLStreamHandler {
        private final JarFile jar;
        private final JarEntry entry;

        Opener(JarFile jar, JarEntry entry) {
            this.jar = jar;
            this.entry = entry;
        }

        @Override
        protected URLConnection openConnection(URL address) {
            return new URLConnection(address) {
                @Override
                public void connect() {}

                @Override
                public InputStream getInputStream() throws IOException {
                    return jar.getInputStream(entry);
                }
            };
        }
    }
}
