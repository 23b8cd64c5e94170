package dev.headrace.protocol.fuzz;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Runs a target on its samples, and on changes to them of which a seed decides each. */
public final class SeededFuzz {
    private static final long[] EDGES = {
        0, 1, -1, 0x7f, 0x80, Short.MAX_VALUE, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE
    };

    private SeededFuzz() {}

    /** The first seeds are the samples as they are. {@code -Dfuzz.seed} runs one, {@code -Dfuzz.seeds} more. */
    public static void check(FuzzTarget target, int changedInputs) throws Exception {
        List<byte[]> samples = target.samples();
        Integer only = Integer.getInteger("fuzz.seed");
        int end = only != null ? only + 1 : samples.size() + Integer.getInteger("fuzz.seeds", changedInputs);
        try (var trial = new Trial(target)) {
            for (int seed = only != null ? only : 0; seed < end; seed++) {
                try {
                    trial.run(seed < samples.size() ? samples.get(seed) : changed(samples, new SplittableRandom(seed)));
                } catch (Exception | AssertionError | VirtualMachineError failure) {
                    throw new AssertionError(
                            "Seed " + seed + " failed. Replay it with: mvn verify -Dquick -pl server -am -Dtest="
                                    + target.getClass().getSimpleName() + "Test -Dfuzz.seed=" + seed,
                            failure);
                }
            }
        }
    }

    private static byte[] changed(List<byte[]> samples, SplittableRandom random) {
        byte[] input = samples.get(random.nextInt(samples.size()));
        for (int changes = 1 + random.nextInt(3); changes > 0 && input.length > 0; changes--) {
            input = change(input, samples.get(random.nextInt(samples.size())), random);
        }
        return input;
    }

    private static byte[] change(byte[] input, byte[] other, SplittableRandom random) {
        int at = random.nextInt(input.length);
        int from = random.nextInt(other.length);
        int length = 1 + random.nextInt(16);
        return switch (random.nextInt(8)) {
            case 0, 1 -> replace(input, at, 1, (byte) (input[at] ^ (1 << random.nextInt(Byte.SIZE))));
            case 2, 3 -> replace(input, at, 1, (byte) random.nextInt());
            case 4, 5 -> {
                int width = 1 << random.nextInt(4);
                byte[] edge = ByteBuffer.allocate(Long.BYTES)
                        .putLong(EDGES[random.nextInt(EDGES.length)])
                        .array();
                yield replace(input, at, width, Arrays.copyOfRange(edge, Long.BYTES - width, Long.BYTES));
            }
            case 6 -> replace(input, at, length);
            default -> replace(input, at, 0, Arrays.copyOfRange(other, from, from + length));
        };
    }

    private static byte[] replace(byte[] input, int at, int length, byte... with) {
        int end = Math.min(input.length, at + length);
        return ByteBuffer.allocate(at + with.length + input.length - end)
                .put(input, 0, at)
                .put(with)
                .put(input, end, input.length - end)
                .array();
    }
}
