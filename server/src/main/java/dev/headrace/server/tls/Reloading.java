package dev.headrace.server.tls;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Something made from files, and made again when their content changes. Content is compared rather than times, which
 * a swapped link or a restored backup would not change. Any thread may {@link #get}; one at a time may {@link #look}.
 */
public final class Reloading<T> implements Supplier<T> {
    /** Files that were refused may become good by themselves: a certificate that was not yet valid. */
    static final int LOOKS_BETWEEN_RETRIES = 30;

    private static final Logger LOG = LoggerFactory.getLogger(Reloading.class);

    /** Reads the files and checks them. What it returns is logged, by its {@code toString}. */
    public interface Loader<T> {
        T load() throws BadMaterial;
    }

    private final String what;
    private final List<Path> files;
    private final Loader<T> loader;
    private volatile T current;
    private volatile @Nullable String failure;
    private volatile Runnable afterReload = () -> {};
    private List<String> inUse;
    private List<String> lastSeen;
    private int looksUntilTry;

    /** Loads for the first time. {@code what} names it in the log: "the TLS files of the listener outside". */
    public Reloading(String what, List<Path> files, Loader<T> loader) throws BadMaterial {
        this.what = what;
        this.files = List.copyOf(files);
        this.loader = loader;
        // Before loading, so that a change in between is noticed.
        inUse = contents(files);
        lastSeen = inUse;
        current = loader.load();
    }

    @Override
    public T get() {
        return current;
    }

    /** Sets the one task that runs after each reload, on the thread that looks. */
    public void whenReloaded(Runnable task) {
        afterReload = task;
    }

    /** Why the files as they are now are not in use, or null. */
    public @Nullable String failure() {
        return failure;
    }

    /** Takes up changed files once two looks in a row have found them the same: a chain can be cut and still parse. */
    public void look() {
        List<String> seen = contents(files);
        if (!seen.equals(lastSeen)) {
            lastSeen = seen;
            looksUntilTry = 0;
        } else if (seen.equals(inUse)) {
            failure = null;
        } else if (looksUntilTry-- == 0) {
            looksUntilTry = LOOKS_BETWEEN_RETRIES;
            reload(seen);
        }
    }

    private void reload(List<String> seen) {
        try {
            T loaded = loader.load();
            if (contents(files).equals(seen)) {
                current = loaded;
                inUse = seen;
                failure = null;
                LOG.info("Reloaded {}: {}", what, loaded);
                afterReload.run();
            } else {
                looksUntilTry = 0;
            }
        } catch (BadMaterial e) {
            String reason = String.valueOf(e.getMessage());
            if (!reason.equals(failure)) {
                LOG.warn("Did not reload {}, and keeps using the old: {}", what, reason);
            }
            failure = reason;
        }
    }

    /** For a file that cannot be read, the reason. */
    private static List<String> contents(List<Path> files) {
        List<String> contents = new ArrayList<>();
        for (Path file : files) {
            try {
                contents.add(MaterialFile.read(file).text());
            } catch (BadMaterial e) {
                contents.add(String.valueOf(e.getMessage()));
            }
        }
        return contents;
    }
}
