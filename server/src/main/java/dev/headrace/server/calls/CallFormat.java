package dev.headrace.server.calls;

import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import java.io.UncheckedIOException;

/** The frame around the content of a call between nodes, or of its answer. */
public enum CallFormat {
    /** "HRST". */
    GENERAL(0x48525354),
    /** "HRTX". */
    TRANSACTIONS(0x48525458);

    private static final int VERSION = 1;

    private final int magic;

    CallFormat(int magic) {
        this.magic = magic;
    }

    public Encoder encoder() {
        return new Encoder(magic, VERSION);
    }

    /** Other bytes than such fields in this frame give a {@link FormatException}, in an unchecked one. */
    public <T> T decode(byte[] bytes, Decoder.Reader<T> fields) {
        try {
            return Decoder.decode(bytes, magic, VERSION, fields);
        } catch (FormatException e) {
            throw new UncheckedIOException(e);
        }
    }
}
