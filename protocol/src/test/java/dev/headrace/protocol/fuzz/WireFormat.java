package dev.headrace.protocol.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.BufferUnderflowException;
import java.util.List;
import java.util.function.Function;

/**
 * One kind of message between nodes. Each package that has a format describes it thus, for the fuzzer.
 *
 * @param refusals what its decoder is declared to throw
 */
public record WireFormat<T>(
        List<T> samples, Function<T, byte[]> encoder, Decoding<T> decoder, List<Class<? extends Exception>> refusals) {
    public interface Decoding<T> {
        T decode(byte[] bytes) throws Exception;
    }

    public List<byte[]> encodedSamples() throws Exception {
        for (T sample : samples) {
            assertRoundTrip(sample);
        }
        return samples.stream().map(encoder).toList();
    }

    /** The bytes are refused as declared, or else give a message that can be passed on unchanged. */
    public void check(byte[] bytes) throws Exception {
        T message;
        try {
            message = decoder.decode(bytes);
        } catch (Exception e) {
            if (refusals.stream().anyMatch(refusal -> refusal.isInstance(e)) && !wrapsABug(e)) {
                return;
            }
            throw e;
        }
        assertRoundTrip(message);
    }

    /** A decoder may report any failure as damage, but only an illegal argument or an early end is meant to be. */
    private static boolean wrapsABug(Exception refusal) {
        Throwable root = refusal;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        return refusal.getCause() != null
                && root instanceof RuntimeException
                && !(root instanceof IllegalArgumentException || root instanceof BufferUnderflowException);
    }

    private void assertRoundTrip(T message) throws Exception {
        assertThat(decoder.decode(encoder.apply(message))).isEqualTo(message);
    }
}
