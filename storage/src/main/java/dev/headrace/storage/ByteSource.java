package dev.headrace.storage;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Bytes that can be read at any position. */
public interface ByteSource {
    /** Fills the target from the position on. It is left with room only where the bytes end. */
    void read(ByteBuffer target, long position) throws IOException;
}
