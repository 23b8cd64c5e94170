package dev.headrace.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/**
 * Loads the server from the jars inside this one. It sees the JDK and nothing of the test's class path, and the test
 * sees nothing of it.
 */
final class NestedJars extends ClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final JarIndex index;

    private NestedJars(JarIndex index) {
        super("headrace", getPlatformClassLoader());
        this.index = index;
    }

    static NestedJars open() throws IOException {
        try (InputStream index = NestedJar.read(JarIndex.FILE)) {
            return new NestedJars(new JarIndex(new String(index.readAllBytes(), UTF_8)));
        }
    }

    /** Asks the JDK last. It has none of these classes, and would say so with an exception for each. */
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            Class<?> found = findLoadedClass(name);
            if (found == null) {
                found = define(name);
            }
            return found != null ? found : getParent().loadClass(name);
        }
    }

    private @Nullable Class<?> define(String name) {
        String path = name.replace('.', '/') + ".class";
        try {
            for (NestedJar candidate : index.mayHold(path)) {
                JarFile jar = candidate.open();
                JarEntry entry = jar.getJarEntry(path);
                if (entry != null) {
                    try (InputStream in = jar.getInputStream(entry)) {
                        byte[] bytes = new byte[Math.toIntExact(entry.getSize())];
                        return defineClass(name, bytes, 0, in.readNBytes(bytes, 0, bytes.length));
                    }
                }
            }
            return null;
        } catch (IOException e) {
            // The JVM would replace the message of a ClassNotFoundException with the name of the class.
            throw new LinkageError(e.getMessage(), e);
        }
    }

    @Override
    protected @Nullable URL findResource(String name) {
        Enumeration<URL> all = findResources(name);
        return all.hasMoreElements() ? all.nextElement() : null;
    }

    @Override
    protected Enumeration<URL> findResources(String name) {
        List<URL> found = new ArrayList<>();
        try {
            for (NestedJar candidate : index.mayHold(name)) {
                JarFile jar = candidate.open();
                JarEntry entry = jar.getJarEntry(name);
                if (entry != null) {
                    found.add(new URL("headrace", "", -1, "/" + candidate.name() + "/" + name, new Opener(jar, entry)));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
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
