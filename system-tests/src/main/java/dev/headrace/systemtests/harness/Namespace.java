package dev.headrace.systemtests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The Linux namespaces that {@code scripts/chaos} makes for this JVM, so that its faults never reach the machine. A
 * system property names each one that the script left, as {@code readlink /proc/self/ns/...} prints it.
 */
enum Namespace {
    NETWORK("net", "headrace.outer.network", "Links are cut only in a private network namespace"),
    MOUNTS("mnt", "headrace.outer.mounts", "Disks are mounted only in a private mount namespace");

    private final String link;
    private final String outerProperty;
    private final String rule;

    Namespace(String link, String outerProperty, String rule) {
        this.link = link;
        this.outerProperty = outerProperty;
        this.rule = rule;
    }

    void requirePrivate() {
        try {
            String own = Files.readSymbolicLink(Path.of("/proc/self/ns", link)).toString();
            if (System.getProperty(outerProperty, own).equals(own)) {
                throw new IllegalStateException(rule + "; use scripts/chaos");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(rule + ", which needs Linux", e);
        }
    }
}
