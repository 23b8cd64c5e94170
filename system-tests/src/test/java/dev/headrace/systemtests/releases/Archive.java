package dev.headrace.systemtests.releases;

import static dev.headrace.systemtests.fixtures.Patience.eventually;

import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDateTime;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** A release's zip file: a node's {@code data} directory, and beside it the tokens that the node had issued. */
record Archive(Path file) {
    /**
     * The peer port that the node had. A start calls its former address, in case the original of a copy runs there, so
     * whoever starts one reserves this first. It lies below the ports that other tests are given.
     */
    static final int PEER_PORT = 19_876;

    static void reservePeerPort(Ports ports) {
        eventually("port " + PEER_PORT + " is free").until(() -> ports.tryReserve(PEER_PORT));
    }

    static Archive of(String release) {
        return new Archive(Checkout.root().resolve("system-tests/src/test/releases/" + release + ".zip"));
    }

    /** Stores names and contents only, and leaves out Ratis's lock, which has the host's name. */
    void pack(Path root) throws IOException {
        try (var zip = new ZipOutputStream(Files.newOutputStream(file, StandardOpenOption.CREATE_NEW));
                Stream<Path> all = Files.walk(root)) {
            for (Path path : all.skip(1)
                    .filter(path -> !path.endsWith("in_use.lock"))
                    .sorted()
                    .toList()) {
                boolean isDirectory = Files.isDirectory(path);
                var entry = new ZipEntry(root.relativize(path) + (isDirectory ? "/" : ""));
                entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
                zip.putNextEntry(entry);
                if (!isDirectory) {
                    Files.copy(path, zip);
                }
            }
        }
    }

    void unpack(Path root) throws IOException {
        try (var zip = new ZipInputStream(Files.newInputStream(file))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path path = root.resolve(entry.getName());
                if (entry.isDirectory()) {
                    Files.createDirectories(path);
                } else {
                    Files.copy(zip, path);
                }
            }
        }
    }
}
