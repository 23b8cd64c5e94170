package dev.headrace.systemtests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A tmpfs under one node's data directory, in this JVM's private mount namespace. It is made full by shrinking it to
 * what it holds, so the kernel itself reports the lack of space and refuses writes, and nothing else is filled.
 */
public final class OwnDisk {
    private static final int MAX_SHRINK_ATTEMPTS = 100;

    private final Path directory;
    private final long capacityBytes;
    private boolean isShrunk;

    OwnDisk(Path directory, long capacityBytes) {
        Namespace.MOUNTS.requirePrivate();
        this.directory = directory;
        this.capacityBytes = capacityBytes;
        try {
            Files.createDirectory(directory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        mount();
    }

    long capacityBytes() {
        return capacityBytes;
    }

    public long freeBytes() {
        return directory.toFile().getFreeSpace();
    }

    public void leaveFree(long bytes) {
        isShrunk = true;
        for (int attempt = 1; ; attempt++) {
            // The kernel refuses a size that the node has outgrown meanwhile. To a tmpfs, 0 means no limit.
            Processes.Result result = resize(Math.max(1, directory.toFile().getTotalSpace() - freeBytes() + bytes));
            if (result.exitCode() == 0 || attempt == MAX_SHRINK_ATTEMPTS) {
                result.requireSuccess();
                return;
            }
        }
    }

    /** Gives it its whole capacity again. */
    public void makeRoom() {
        if (isShrunk) {
            resize(capacityBytes).requireSuccess();
            isShrunk = false;
        }
    }

    void replace() {
        unmount();
        mount();
        isShrunk = false;
    }

    void unmount() {
        run("umount", "--lazy", directory.toString()).requireSuccess();
    }

    private void mount() {
        run("mount", "-t", "tmpfs", "-o", "mode=700,size=" + capacityBytes, "headrace-chaos", directory.toString())
                .requireSuccess();
    }

    private Processes.Result resize(long bytes) {
        return run("mount", "-o", "remount,size=" + bytes, directory.toString());
    }

    private static Processes.Result run(String... command) {
        return Processes.run(new ProcessBuilder(command), "");
    }
}
