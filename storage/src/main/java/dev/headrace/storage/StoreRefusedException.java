package dev.headrace.storage;

import java.io.IOException;
import java.nio.file.Path;

/** A directory cannot be opened as a store. The message is one line, with the cause and the remedy. */
public final class StoreRefusedException extends IOException {
    private final transient Finding finding;

    StoreRefusedException(Path file, long position, String problem, String remedy) {
        super(file + " " + problem + "; " + remedy);
        this.finding = new Finding(Finding.Kind.CORRUPTION, file, position, Finding.NO_OFFSET, problem + "; " + remedy);
    }

    Finding finding() {
        return finding;
    }
}
