package dev.headrace.protocol.fuzz;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * A parser, with the properties that it must keep whatever it is fed. {@link SeededFuzz} runs it in the build and
 * {@link JazzerEntry} in {@code scripts/fuzz}. It has a public constructor without arguments.
 */
public interface FuzzTarget {
    /** Valid inputs, to start from. */
    List<byte[]> samples() throws Exception;

    /** Throws if a property does not hold. No input leaves anything behind for the next. */
    void run(byte[] input) throws Exception;

    /** What {@link #run} may allocate on the heap, its own checks included. */
    long allowedBytes(byte[] input);

    /** An input that begins with bytes which choose how the rest is used. */
    static byte[] input(byte[] rest, int... choices) {
        ByteBuffer input = ByteBuffer.allocate(choices.length + rest.length);
        for (int choice : choices) {
            input.put((byte) choice);
        }
        return input.put(rest).array();
    }
}
